package server

import (
	"cmp"
	"strconv"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
)

var errPageToken = process.Invalid("pageToken", "is not a nextPageToken of this list")

func pageSize(asked int32) (int, error) {
	if asked < 0 {
		return 0, process.Invalid("pageSize", "must not be negative")
	}
	return min(maxPageSize, cmp.Or(int(asked), defaultPageSize)), nil
}

type pageRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

// pageByID reads one page of a list that is ordered by id. The token is the last id.
func pageByID[T any](req pageRequest, id func(T) string, read func(after string, limit int) ([]T, error)) ([]T, string, error) {
	size, err := pageSize(req.GetPageSize())
	if err != nil {
		return nil, "", err
	}
	if req.GetPageToken() != "" && process.CheckName(req.GetPageToken()) != nil {
		return nil, "", errPageToken
	}
	items, err := read(req.GetPageToken(), size+1)
	if len(items) <= size {
		return items, "", err
	}
	return items[:size], id(items[size-1]), err
}

// pageByNumber is pageByID for a list that is ordered by a number, and begins beyond start.
func pageByNumber[T any](req pageRequest, start int64, number func(T) int64, read func(beyond int64, limit int) ([]T, error)) ([]T, string, error) {
	text := func(n int64) string { return strconv.FormatInt(n, 10) }
	return pageByID(req, func(item T) string { return text(number(item)) }, func(token string, limit int) ([]T, error) {
		beyond, err := strconv.ParseInt(cmp.Or(token, text(start)), 10, 64)
		if err != nil {
			return nil, errPageToken
		}
		return read(beyond, limit)
	})
}

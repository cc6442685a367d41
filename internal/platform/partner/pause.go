package partner

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// maxPause bounds what a Retry-After can ask for, so that one wrong header cannot stall work for days.
const maxPause = time.Hour

// RetryAfter reads that header, in seconds or as a date (RFC 9110, 10.2.3). It is zero if there is none to obey.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return min(maxPause, max(0, date.Sub(now)))
	}
	// This is zero for nonsense, and the largest number for one that is larger.
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return min(maxPause, time.Duration(seconds)*time.Second)
}

// pause is an error that says when to ask again.
type pause struct {
	error
	length time.Duration
}

func (p pause) Unwrap() error { return p.error }

// Pause is how long the partner that caused an error should be left alone, or zero.
func Pause(err error) time.Duration {
	p, _ := errors.AsType[pause](err)
	return p.length
}

// Refused reports whether the partner will give the same answer until someone changes something.
func Refused(err error) bool {
	switch status, _ := errors.AsType[StatusError](err); status {
	// A conflict is the usual answer while an earlier request with the same idempotency key is under way.
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	default:
		return status >= 300 && status < 500 && Pause(err) == 0
	}
}

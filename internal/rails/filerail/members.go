package filerail

import (
	"context"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Members lists the payments in a partner's file or block, in the file's order. An unknown id has none,
// and so has a file from before they were shared, whose id is its payment's reference.
func Members(ctx context.Context, db store.Querier, partner process.Partner, id string) ([]process.Reference, error) {
	file, _, _ := strings.Cut(id, "-")
	return store.All(ctx, db, store.Value[process.Reference], `SELECT reference FROM file_drafts
		WHERE file = $1 AND file > '' AND partner = $2 AND (file = $3 OR block = $3) ORDER BY trace`, file, partner, id)
}

// traceDigits is how many digits at the end of an ACH trace number are the sender's own. Those before name its bank.
const traceDigits = 7

// ByTrace finds the payment that has an ACH trace number, or returns store.ErrNotFound.
func ByTrace(ctx context.Context, db store.Querier, partner process.Partner, trace string) (process.Reference, error) {
	number, err := strconv.ParseInt(trace[max(0, len(trace)-traceDigits):], 10, 64)
	if err != nil {
		return "", store.ErrNotFound
	}
	return store.One(ctx, db, store.Value[process.Reference], `SELECT reference FROM file_drafts WHERE partner = $1 AND trace = $2 AND trace > 0`, partner, number)
}

// notProvided is ISO 20022's word for an id that is required, and not known.
const notProvided = "NOTPROVIDED"

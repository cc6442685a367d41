package process

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Upper-case letters and digits survive every bank, and this alphabet keeps the bytes' order.
var referenceEncoding = base32.HexEncoding.WithPadding(base32.NoPadding)

// ReferencePattern is a regular expression for a reference.
const ReferencePattern = `SL[0-9A-V]{26}`

// QuotedReferencePattern finds a reference in prose without its spaces, which often fits ReferencePattern. It asks
// for the bits that every UUIDv7 has: the top of its time, its version, its variant and the padding.
const QuotedReferencePattern = `SL0[0-9A-V]{8}[159DHLPT][O-V][0-9A-V][13579BDFHJLNPRTV][0-9A-F][0-9A-V]{11}[048CGKOS]`

// NewReference makes a reference of 28 characters. These sort by the time of their making.
func NewReference() Reference { return referenceFrom(uuid.Must(uuid.NewV7())) }

// PaymentReference depends on the org and the id alone, so that a bank knows a repeat as the same transfer
// whatever Sluice has forgotten. Banks hold its results: it must never change.
func PaymentReference(key Key) Reference { return referenceFrom(paymentID(key)) }

// HasPaymentReference reports whether a process's reference is its PaymentReference.
func HasPaymentReference(s *pb.Status) bool { return PaymentReference(KeyOf(s)) == ReferenceOf(s) }

func paymentID(key Key) uuid.UUID {
	hash := func(id string) uuid.UUID {
		return uuid.NewHash(sha256.New(), uuid.Nil, []byte("payment/"+string(key.Org)+"/"+id), 7)
	}
	id := hash(string(key.ID))
	// A batch's rows are mostly numbered in turn. If their references begin so too, they share pages in each index.
	if whole := string(key.ID); key.ID.IsDerived() {
		// The digits before these are hashed with the stem, so that long numbers do not all begin alike.
		const digits = 6
		stem := whole[:max(len(strings.TrimRight(whole, "0123456789")), len(whole)-digits)]
		number, _ := strconv.ParseUint(whole[len(stem):], 10, 32)
		first := hash(stem)
		binary.BigEndian.PutUint32(id[:], binary.BigEndian.Uint32(first[:])+uint32(number))
	}
	id[0] &= 0b111
	return id
}

// FirstReferenceAt sorts before every NewReference made at t or later, and after all earlier ones.
func FirstReferenceAt(t time.Time) Reference {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(max(0, t.UnixMilli()))<<16)
	return referenceFrom(id)
}

func referenceFrom(id uuid.UUID) Reference {
	return Reference("SL" + referenceEncoding.EncodeToString(id[:]))
}

// Position orders processes by their start. It has the form of a reference, and is the reference itself where
// that sorts by time.
type Position string

// PositionOf returns the position of a status.
func PositionOf(s *pb.Status) Position {
	id := paymentID(KeyOf(s))
	if referenceFrom(id) != ReferenceOf(s) {
		return Position(s.GetReference())
	}
	// The time is laid out as in a UUIDv7: milliseconds, the version, and 12 bits of the rest.
	at := s.GetStartedAt().AsTime()
	binary.BigEndian.PutUint64(id[:], uint64(max(0, at.UnixMilli()))<<16|7<<12|uint64(at.Nanosecond()%1e6)>>8)
	// A batch's items start together, and stand in the order of their rows.
	if s.GetInBatch() != nil {
		binary.BigEndian.PutUint32(id[8:], uint32(s.GetInBatch().GetRow()))
	}
	return Position(referenceFrom(id))
}

// LastRowBefore is the last row that may stand before a bound, in the batch that has an item at a position. An empty bound is none.
func LastRowBefore(item, bound Position) int32 {
	at, end := item.id(), bound.id()
	switch order := bytes.Compare(at[:8], end[:8]); {
	case bound == "" || order < 0:
		return math.MaxInt32
	case order > 0:
		return 0
	default:
		return int32(min(binary.BigEndian.Uint32(end[8:]), math.MaxInt32))
	}
}

// FirstPositionAt sorts before every process started at t or later, and after all earlier ones.
func FirstPositionAt(t time.Time) Position { return Position(FirstReferenceAt(t)) }

func (p Position) id() (id uuid.UUID) {
	raw, _ := referenceEncoding.DecodeString(strings.TrimPrefix(string(p), "SL"))
	copy(id[:], raw)
	return id
}

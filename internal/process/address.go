package process

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// AddressPart is one line of an address.
type AddressPart struct {
	Field string
	Text  *string
	// Limit is its length in ISO 20022's PostalAddress24.
	Limit int
}

// AddressParts lists those that are free text.
func AddressParts(a *pb.Address) []AddressPart {
	if a == nil {
		return nil
	}
	return []AddressPart{{"street", &a.Street, 70}, {"building", &a.Building, 16}, {"postalCode", &a.PostalCode, 16}, {"town", &a.Town, 35}, {"region", &a.Region, 35}}
}

// Address checks one that may be left out. An empty one is none.
func (p *Problems) Address(field string, a *pb.Address) *pb.Address {
	for _, part := range AddressParts(a) {
		*part.Text = p.Line(field+"."+part.Field, *part.Text, part.Limit)
	}
	if proto.Size(a) == 0 {
		return nil
	}
	if a.GetTown() == "" {
		p.Add(field+".town", "is required in an address")
	}
	if a.Country = p.Country(field+".country", a.GetCountry()); a.GetCountry() == "" {
		p.Add(field+".country", "is required in an address")
	}
	return a
}

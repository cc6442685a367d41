package money

import pb "github.com/sluice-gateway/sluice/gen/sluice/v1"

// Proto is the amount's form on the wire.
func (a Amount) Proto() *pb.Money {
	return &pb.Money{Value: a.Value(), Currency: string(a.Currency)}
}

// Of reads money that Sluice has already checked. It is the zero Amount for nil.
func Of(m *pb.Money) Amount {
	if m == nil {
		return Amount{}
	}
	amount, err := Currency(m.GetCurrency()).ParseSigned(m.GetValue())
	if err != nil {
		panic("money: unchecked amount: " + err.Error())
	}
	return amount
}

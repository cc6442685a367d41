package load

import (
	"fmt"
	"hash/fnv"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// suppliers is how many payees share a load.
const suppliers = 10_000

// Vary makes a payment one of a business's many: its id chooses a supplier, and a number for the memo if it has one.
// The same payment over and over is what the controls are there to stop.
func Vary(like *pb.Payment, id string) *pb.Payment {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	p, supplier := proto.CloneOf(like), 1+hash.Sum64()%suppliers
	p.Beneficiary = &pb.Beneficiary{Name: fmt.Sprint(like.GetBeneficiary().GetName(), " ", supplier), Iban: GermanIBAN(37040044, supplier)}
	if p.GetMemo() != "" {
		p.Memo = fmt.Sprint(p.GetMemo(), " ", hash.Sum64())
	}
	return p
}

// GermanIBAN gives an account at a bank its check digits. DE00 counts as 131400.
func GermanIBAN(bank, account uint64) string {
	return fmt.Sprintf("DE%02d%08d%010d", 98-((bank*1e10+account)%97*1e6+131400)%97, bank, account)
}

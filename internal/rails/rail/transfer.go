package rail

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Transfer is an order to pay.
type Transfer struct {
	Reference   process.Reference `json:"reference"`
	Amount      money.Amount      `json:"amount"`
	Beneficiary Beneficiary       `json:"beneficiary"`
	Memo        string            `json:"memo"`
	// Scheme is empty for a payment that the release started.
	Scheme scheme.Name `json:"scheme,omitempty"`
	// ExecutionDate is set when it is sent.
	ExecutionDate     string `json:"executionDate,omitempty"`
	Purpose           string `json:"purpose,omitempty"`
	CreditorReference string `json:"creditorReference,omitempty"`
	// Payer is the name of the customer on whose behalf the platform pays. It is set when it is sent.
	Payer string `json:"payer,omitempty"`
	// Batch is the reference of the batch that sends it together with others.
	Batch process.Reference `json:"batch,omitempty"`
}

// Beneficiary has an IBAN, or an account number with a routing number or a sort code.
type Beneficiary struct {
	Name          string `json:"name"`
	IBAN          string `json:"iban,omitempty"`
	RoutingNumber string `json:"routingNumber,omitempty"`
	AccountNumber string `json:"accountNumber,omitempty"`
	SortCode      string `json:"sortCode,omitempty"`
	// Savings is for a US account that is not a checking one.
	Savings bool    `json:"savings,omitempty"`
	BIC     string  `json:"bic,omitempty"`
	Address Address `json:"address,omitzero"`
}

// Address is a postal address, or empty.
type Address struct {
	Street     string `json:"street,omitempty" yaml:"street,omitempty"`
	Building   string `json:"building,omitempty" yaml:"building,omitempty"`
	PostalCode string `json:"postalCode,omitempty" yaml:"postalCode,omitempty"`
	Town       string `json:"town,omitempty" yaml:"town,omitempty"`
	Region     string `json:"region,omitempty" yaml:"region,omitempty"`
	Country    string `json:"country,omitempty" yaml:"country,omitempty"`
}

// AddressOf converts the API's form.
func AddressOf(a *pb.Address) Address {
	return Address{a.GetStreet(), a.GetBuilding(), a.GetPostalCode(), a.GetTown(), a.GetRegion(), a.GetCountry()}
}

// Account is where the beneficiary banks.
func (b Beneficiary) Account() scheme.Account {
	return scheme.Account{IBAN: b.IBAN, RoutingNumber: b.RoutingNumber, SortCode: b.SortCode}
}

// TransferOf is the order for a payment.
func TransferOf(s *pb.Status) Transfer {
	p, to := s.GetPayment(), s.GetPayment().GetBeneficiary()
	return Transfer{
		Reference: process.ReferenceOf(s), Amount: money.Of(p.GetAmount()), Memo: p.GetMemo(),
		Scheme: scheme.Of(p.GetScheme()), Purpose: p.GetPurpose(), CreditorReference: p.GetCreditorReference(),
		Payer: p.GetPayer(), Batch: process.Carrier(s),
		Beneficiary: Beneficiary{
			Name: to.GetName(), IBAN: to.GetIban(), RoutingNumber: to.GetRoutingNumber(), AccountNumber: to.GetAccountNumber(),
			SortCode: to.GetSortCode(), Savings: to.GetAccountType() == pb.AccountType_ACCOUNT_TYPE_SAVINGS,
			BIC: to.GetBic(), Address: AddressOf(to.GetAddress()),
		},
	}
}

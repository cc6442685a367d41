package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

func (s *starter) paymentCommand() *cobra.Command {
	p := &pb.Payment{Amount: &pb.Money{}, Beneficiary: &pb.Beneficiary{}}
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:     "payment ID",
		Short:   "Pay a beneficiary",
		Example: `  sluice start payment inv-1042 --account eur --amount 125.50 --to "Ada Tiles GmbH" --iban DE89370400440532013000`,
		Args:    exactly("ID"),
		RunE: s.run(func(ctx context.Context, args []string) (err error) {
			if timeout != 0 {
				p.ApprovalTimeout = durationpb.New(timeout)
			}
			if p.GetAmount().GetCurrency() == "" {
				if p.Amount.Currency, err = s.currencyOf(ctx, p.GetAccount()); err != nil {
					return err
				}
			}
			return s.start(ctx, &pb.StartRequest{Id: args[0], Process: &pb.StartRequest_Payment{Payment: p}})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&p.Account, "account", "", "the account to pay from")
	flags.StringVar(&p.Amount.Value, "amount", "", "a decimal such as 125.50")
	flags.StringVar(&p.Amount.Currency, "currency", "", "the currency (default the account's)")
	flags.StringVar(&p.Beneficiary.Name, "to", "", "the beneficiary's name")
	flags.StringVar(&p.Beneficiary.Iban, "iban", "", "the beneficiary's IBAN")
	flags.StringVar(&p.Beneficiary.RoutingNumber, "routing-number", "", "a US routing number, in place of an IBAN")
	flags.StringVar(&p.Beneficiary.AccountNumber, "account-number", "", "a US account number, in place of an IBAN")
	flags.StringVar(&p.Memo, "memo", "", "text for the beneficiary")
	flags.BoolVar(&p.RequireApproval, "require-approval", false, "ask for approval whatever the amount")
	flags.DurationVar(&timeout, "approval-timeout", 0, "a shorter deadline for approval, such as 1h")
	require(cmd, "account", "amount", "to")
	return cmd
}

func (s *starter) onboardingCommand() *cobra.Command {
	o := &pb.Onboarding{Holder: &pb.Party{}}
	var owners []string
	cmd := &cobra.Command{
		Use:     "onboarding ID",
		Short:   "Check an applicant, and open their account",
		Example: `  sluice start onboarding acme-gbp --org acme --account gbp --currency GBP --holder "Acme Ltd" --country GB`,
		Args:    exactly("ID"),
		RunE: s.run(func(ctx context.Context, args []string) error {
			for _, name := range owners {
				o.Owners = append(o.Owners, &pb.Party{Name: name})
			}
			return s.start(ctx, &pb.StartRequest{Id: args[0], Process: &pb.StartRequest_Onboarding{Onboarding: o}})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Account, "account", "", "the new account's id")
	flags.StringVar(&o.Currency, "currency", "", "its currency")
	flags.StringVar(&o.Holder.Name, "holder", "", "the holder's name")
	flags.StringVar(&o.Holder.Country, "country", "", "the holder's country, such as GB")
	flags.StringArrayVar(&owners, "owner", nil, "the name of an owner; give it once for each")
	require(cmd, "account", "currency", "holder", "country")
	return cmd
}

func (s *starter) caseCommand() *cobra.Command {
	c := &pb.Case{}
	cmd := &cobra.Command{
		Use:   "case ID",
		Short: "Open a case on an account, or propose a correction",
		Example: `  sluice start case review-1 --title "Many small payments" --account eur
  sluice start case fee-1 --title "Bank fee" --from platform/capital-eur --to platform/suspense-eur --amount 0.01 --currency EUR`,
		Args: exactly("ID"),
	}
	correction := correctionFlags(cmd.Flags())
	cmd.RunE = s.run(func(ctx context.Context, args []string) error {
		c.Correction = correction()
		return s.start(ctx, &pb.StartRequest{Id: args[0], Process: &pb.StartRequest_Case{Case: c}})
	})
	cmd.Flags().StringVar(&c.Title, "title", "", "what it is about")
	cmd.Flags().StringVar(&c.Account, "account", "", "the account in question")
	cmd.Flags().BoolVar(&c.Unfreeze, "unfreeze", false, "clearing the case unfreezes the account")
	require(cmd, "title")
	return cmd
}

// correctionFlags returns a function that gives the correction, or nil if no flag of it was set.
func correctionFlags(flags *pflag.FlagSet) func() *pb.Correction {
	c := &pb.Correction{Amount: &pb.Money{}}
	unset := proto.CloneOf(c)
	flags.StringVar(&c.From, "from", "", "the ORG/ACCOUNT that a correction takes from")
	flags.StringVar(&c.To, "to", "", "the ORG/ACCOUNT that it gives to")
	flags.StringVar(&c.Amount.Value, "amount", "", "its amount")
	flags.StringVar(&c.Amount.Currency, "currency", "", "its currency")
	return func() *pb.Correction {
		if proto.Equal(c, unset) {
			return nil
		}
		return c
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/protoform"
)

type starter struct {
	client
	watch bool
}

func startCommand() *cobra.Command {
	var s starter
	var file string
	cmd := s.flags(&cobra.Command{
		Use:     "start",
		Short:   "Start a process",
		Long:    "Start a process. Its ID is the idempotency key: the same command again starts nothing new.",
		Example: "  sluice start --file request.json",
		Args:    cobra.NoArgs,
		RunE: s.run(func(ctx context.Context, _ []string) error {
			req, err := readRequest(file)
			if err != nil {
				return err
			}
			return s.start(ctx, req)
		}),
	})
	cmd.Flags().StringVarP(&file, "file", "f", "", "the API's request as JSON; - is standard input")
	cmd.PersistentFlags().BoolVar(&s.watch, "watch", false, "follow the process until it ends")
	cmd.AddCommand(s.paymentCommand())
	return cmd
}

func readRequest(file string) (*pb.StartRequest, error) {
	var body []byte
	var err error
	switch file {
	case "":
		return nil, errors.New("name a kind, as in `sluice start payment`, or give --file")
	case "-":
		body, err = io.ReadAll(os.Stdin)
	default:
		body, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	req := &pb.StartRequest{}
	return req, protoform.Unmarshal(body, req)
}

func (s *starter) start(ctx context.Context, req *pb.StartRequest) error {
	s.org = cmp.Or(req.GetOrg(), s.org)
	req.Org = s.org
	res, err := s.Start(s.as(ctx, process.Starter(process.KindOf(req))), req)
	if err != nil {
		return err
	}
	if err := s.print(res, func() {
		verb := "Started"
		if !res.GetCreated() {
			verb = "Already started:"
		}
		fmt.Fprintf(s.out, "%s %s %s, reference %s\n", verb, process.Word(res.GetStatus().GetKind()), req.GetId(), res.GetStatus().GetReference())
	}); err != nil || !s.watch {
		return err
	}
	return s.follow(ctx, req.GetId())
}

func (s *starter) paymentCommand() *cobra.Command {
	p := &pb.Payment{Amount: &pb.Money{}, Beneficiary: &pb.Beneficiary{}}
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:     "payment ID",
		Short:   "Pay a beneficiary",
		Example: `  sluice start payment inv-1042 --account eur --amount 125.50 --to "Ada Tiles GmbH" --iban DE89370400440532013000`,
		Args:    exactly("ID"),
		RunE: s.run(func(ctx context.Context, args []string) error {
			if timeout != 0 {
				p.ApprovalTimeout = durationpb.New(timeout)
			}
			if p.GetAmount().GetCurrency() == "" {
				res, err := s.GetAccount(s.as(ctx, process.Maker), &pb.GetAccountRequest{Org: s.org, Id: p.GetAccount()})
				if status.Code(err) == codes.NotFound {
					return fmt.Errorf("--account: org %s has no account %q", s.org, p.GetAccount())
				} else if err != nil {
					return err
				}
				p.Amount.Currency = res.GetAccount().GetCurrency()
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

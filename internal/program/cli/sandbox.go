package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// puppeteer makes the sandbox partner do things.
type puppeteer struct {
	client
	data             callback.Data
	amount, currency string
}

func sandboxCommand() *cobra.Command {
	var p puppeteer
	cmd := p.flags(&cobra.Command{Use: "sandbox", Short: "Make the sandbox partner receive or return money, or issue a statement"})
	cmd.PersistentFlags().StringVar(&p.amount, "amount", "", "a decimal such as 125.50")
	cmd.PersistentFlags().StringVar(&p.currency, "currency", "", "the currency (default the account's)")
	cmd.PersistentFlags().StringVar(&p.data.ID, "id", "", "the partner's id for the money, to make the command safe to repeat")

	fund := &cobra.Command{
		Use: "fund", Short: "Send money to an account, as a pay-in", Example: "  sluice sandbox fund --account eur --amount 500",
		Args: cobra.NoArgs, RunE: p.run(p.fund),
	}
	fund.Flags().StringVar((*string)(&p.data.Account), "account", "", "the account that it is addressed to")
	fund.Flags().StringVar(&p.data.Sender.Name, "sender", "Sandbox Funding Ltd", "the sender's name")
	fund.Flags().StringVar(&p.data.Sender.Country, "sender-country", "", "the country of the sender's address, such as GB")
	fund.Flags().StringVar(&p.data.UltimateDebtor.Name, "ultimate-debtor", "", "the name of the party for whom it is sent")
	fund.Flags().StringVar(&p.data.Remittance, "remittance", "", "the sender's message")
	require(fund, "account")
	giveBack := &cobra.Command{
		Use: "return ID", Short: "Send a payment back: all of it, or --amount", Example: "  sluice sandbox return inv-1042",
		Args: exactly("ID"), RunE: p.run(p.giveBack),
	}
	giveBack.Flags().StringVar(&p.data.Code, "code", "", "the bank's reason, such as AC01 or R03")
	cmd.AddCommand(fund, giveBack, &cobra.Command{
		Use: "statement", Short: "Print a camt.053 of all that the sandbox has booked", Args: cobra.NoArgs, RunE: p.run(p.statement),
	})
	return cmd
}

func (p *puppeteer) fund(ctx context.Context, _ []string) (err error) {
	if p.currency == "" {
		if p.currency, err = p.currencyOf(ctx, string(p.data.Account)); err != nil {
			return fmt.Errorf("%w; to send money all the same, give --currency", err)
		}
	}
	p.data.Org = process.Org(p.org)
	if runtime, _ := p.dir.Runtime(); runtime.FileBanks {
		if bank, ok := fileBank(func(b sandbox.Bank) bool { return strings.EqualFold(string(b.Currency), p.currency) }); ok {
			return p.fundByFile(ctx, bank)
		}
	}
	if err := p.post(ctx, "/incoming", &p.data); err != nil {
		return err
	}
	return p.report(ctx, payins.New(&pb.PayIn{Org: p.org, Rail: string(sandbox.Name), TransferId: p.data.ID}, process.Rules{}))
}

func (p *puppeteer) giveBack(ctx context.Context, args []string) error {
	payment, err := p.status(ctx, args[0], nil, 0)
	if err != nil {
		return err
	}
	if payment.GetPayment() == nil {
		return fmt.Errorf("%s is not a payment", args[0])
	}
	moved := payments.Moved(payment.GetPayment())
	p.amount, p.currency = cmp.Or(p.amount, moved.Value()), cmp.Or(p.currency, string(moved.Currency))
	path := "/transfers/" + payment.GetReference() + "/return"
	if bank, ok := fileBank(func(b sandbox.Bank) bool { return string(b.Name) == payment.GetPayment().GetRail() }); ok {
		return p.giveBackByFile(ctx, payment, bank+path)
	}
	if err := p.post(ctx, path, &p.data); partner.IsNotFound(err) {
		return fmt.Errorf("%s was never sent to the sandbox", args[0])
	} else if err != nil {
		return err
	}
	return p.report(ctx, returns.New(payment, p.data.ID, nil, ""))
}

func (p *puppeteer) url() (string, error) {
	runtime, err := p.dir.Runtime()
	if err == nil && runtime.SandboxURL == "" {
		err = errors.New("this stack has a real rail, and no sandbox")
	}
	return runtime.SandboxURL, err
}

func (p *puppeteer) statement(ctx context.Context, _ []string) error {
	url, err := p.url()
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/statement", nil)
	if err != nil {
		return err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return partner.StatusError(res.StatusCode)
	}
	_, err = io.Copy(p.out, res.Body)
	return err
}

func (p *puppeteer) post(ctx context.Context, path string, answer any) error {
	url, err := p.url()
	if err != nil {
		return err
	}
	currency, err := money.ParseCurrency(p.currency)
	if err != nil {
		return fmt.Errorf("--currency: %w", err)
	}
	if p.data.Amount, err = currency.Parse(p.amount); err != nil {
		return fmt.Errorf("--amount: %w", err)
	}
	err = partner.Client{URL: url}.Post(ctx, path, nil, p.data, answer)
	if errors.Is(err, partner.StatusError(http.StatusBadRequest)) {
		return fmt.Errorf("--id: %s belongs to other money", p.data.ID)
	}
	return err
}

// report waits for the process that the sandbox's callback starts.
func (p *puppeteer) report(ctx context.Context, expected *pb.Status) error {
	p.org = expected.GetOrg()
	return p.show(ctx, func() (*pb.Status, error) { return p.status(ctx, expected.GetId(), nil, 0) })
}

// show looks for a process until it is there, and shows it once it ends or waits.
func (p *puppeteer) show(ctx context.Context, find func() (*pb.Status, error)) error {
	s, err := backoff.Retry(ctx, find, backoff.WithBackOff(backoff.NewConstantBackOff(25*time.Millisecond)), backoff.WithMaxElapsedTime(20*time.Second))
	if err != nil {
		return fmt.Errorf("the sandbox has the money, and is still trying to tell Sluice: %s", status.Convert(err).Message())
	}
	p.org = s.GetOrg()
	if s, err = p.atRest(ctx, s.GetId()); err != nil {
		return err
	}
	return p.print(&pb.GetStatusResponse{Status: s}, func() { renderStatus(p.out, s) })
}

package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/process"
)

const maxCallers = 1000

type bench struct {
	client
	plan    load.Plan
	via     string
	payment *pb.Payment
}

func benchCommand() *cobra.Command {
	b := bench{payment: &pb.Payment{
		Account: "eur", Amount: &pb.Money{Value: "0.01", Currency: "EUR"}, Memo: "sluice bench",
		Beneficiary: &pb.Beneficiary{Name: "Ada Tiles GmbH", Iban: "DE89370400440532013000"},
	}}
	cmd := b.flags(&cobra.Command{
		Use:     "bench",
		Short:   "Load a running sandbox with payments, and time them",
		Long:    "Load a running sandbox with payments of 0.01 EUR, and time each from Start until it has completed. It never pays through a real rail.",
		Example: "  sluice bench\n  sluice bench --duration 1m --callers 100 --via json --approve",
		Args:    cobra.NoArgs,
	})
	cmd.RunE = b.run(func(ctx context.Context, _ []string) error {
		if b.plan.Duration != 0 && !cmd.Flags().Changed("payments") {
			b.plan.Count = 1
		}
		return b.load(ctx)
	})
	flags := cmd.Flags()
	flags.IntVarP(&b.plan.Count, "payments", "n", 500, "how many payments to make")
	flags.DurationVar(&b.plan.Duration, "duration", 0, "go on for this long instead")
	flags.IntVarP(&b.plan.Callers, "callers", "c", 32, "how many payments are under way at a time")
	flags.StringVar(&b.via, "via", "grpc", "the `API` to call: grpc or json")
	flags.StringVar(&b.payment.Account, "account", b.payment.Account, "the EUR account that pays")
	flags.BoolVar(&b.payment.RequireApproval, "approve", false, "have each payment wait for an approval, and give it")
	return cmd
}

func (b *bench) load(ctx context.Context) error {
	payer, err := b.payer(ctx)
	if err != nil {
		return err
	}
	if b.doing.Turn("Making payments", 0, 0); b.plan.Duration == 0 {
		b.doing.Expect(b.plan.Count)
	}
	// After Ctrl-C, the payments under way get a while to finish. One left waiting for its approval would hold money for days.
	finishing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(10*time.Second, giveUp) })
	result, err := b.plan.Run(ctx, func(running context.Context, id string) error {
		if err := running.Err(); err != nil {
			return err
		}
		defer b.doing.Add(1)
		return payer.Pay(finishing, id)
	})
	// Ctrl-C ends the run early, and what was finished still counts.
	if err != nil && (ctx.Err() == nil || len(result.Times) == 0) {
		return err
	}
	return b.report(result, payer.Refusals.Load(), payer.Stopped.Load())
}

func (b *bench) payer(ctx context.Context) (*load.Payer, error) {
	twoPeople := b.sandbox != "" && b.subject == ""
	switch {
	case b.plan.Count < 1 || b.plan.Duration < 0:
		return nil, errors.New("--payments and --duration must be greater than zero")
	case b.plan.Callers < 1 || b.plan.Callers > maxCallers:
		return nil, fmt.Errorf("--callers must be from 1 to %d", maxCallers)
	case b.via != "grpc" && b.via != "json":
		return nil, fmt.Errorf("--via is grpc or json, not %q", b.via)
	case b.payment.GetRequireApproval() && !twoPeople:
		return nil, errors.New("--approve needs two people, and so the sandbox's own users: give --data-dir, and neither a token nor --as")
	}
	payer := &load.Payer{API: b.WorkflowServiceClient, Org: b.org, Payment: b.payment, As: b.as, ApprovesAll: twoPeople}
	if b.via == "json" {
		runtime, err := b.dir.Runtime()
		if err != nil || runtime.GRPCAddr != b.addr {
			return nil, errors.New("--via json finds its URL in the folder of sluice up: give --data-dir, and no --addr")
		}
		payer.API = load.OverJSON(runtime.HTTPURL)
	}
	if b.sandbox == "" {
		return payer, b.checkRail(ctx)
	}
	return payer, nil
}

// checkRail learns who would carry the payments, from one that waits for an approval and is cancelled.
func (b *bench) checkRail(ctx context.Context) error {
	probe, id := proto.CloneOf(b.payment), "bench-probe-"+rand.Text()
	probe.RequireApproval = true
	ctx = b.as(ctx, process.Maker)
	res, err := b.Start(ctx, &pb.StartRequest{Org: b.org, Id: id, Process: &pb.StartRequest_Payment{Payment: probe}})
	if err != nil {
		return err
	}
	if err = load.PastDailyTotal(res.GetStatus()); err == nil {
		_, err = b.Decide(ctx, &pb.DecideRequest{Org: b.org, Id: id, DecisionId: "cancel", Verdict: process.Cancel})
	}
	if rail := res.GetStatus().GetPayment().GetRail(); rail != string(sandbox.Name) {
		return errors.Join(fmt.Errorf("this is not a sandbox: %s carries its payments. None was sent", rail), err)
	}
	return err
}

func (b *bench) report(r load.Result, refusals, stopped int64) error {
	ms := func(percent int) float64 { return r.Percentile(percent).Seconds() * 1000 }
	if b.json {
		return json.NewEncoder(b.out).Encode(map[string]float64{
			"payments": float64(len(r.Times)), "seconds": r.Elapsed.Seconds(), "perSecond": r.PerSecond(),
			"medianMs": ms(50), "p99Ms": ms(99), "worstMs": ms(100), "refusals": float64(refusals), "stopped": float64(stopped),
		})
	}
	fmt.Fprintf(b.out, "%d payments completed in %.1f s: %.1f a second, %d at a time\n", len(r.Times), r.Elapsed.Seconds(), r.PerSecond(), b.plan.Callers)
	fmt.Fprintf(b.out, "From Start to completed: median %.0f ms, 99%% within %.0f ms, worst %.0f ms\n", ms(50), ms(99), ms(100))
	if refusals > 0 {
		fmt.Fprintf(b.out, "The server was full, and had %d calls sent again later\n", refusals)
	}
	if stopped > 0 {
		fmt.Fprintf(b.out, "The org's limits made %d payments wait for an approval, which is in their time\n", stopped)
	}
	return nil
}

// Command dbos is the benchmark's payment on DBOS Transact and PostgreSQL, with default options.
// POST /ID makes one, and answers when it has completed. A module of its own keeps DBOS out of Sluice's.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/bench/peer"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const settled = "settled"

var steps *peer.Steps

// payment takes its status encoded, since DBOS stores inputs by encoding/json.
func payment(ctx dbos.Context, encoded []byte) (pb.State, error) {
	s := &pb.Status{}
	err := proto.Unmarshal(encoded, s)
	hold := peer.Hold(process.ReferenceOf(s))
	save := func(ctx context.Context) (bool, error) { return true, steps.Records.Save(ctx, 0, s) }

	step(ctx, &err, func(ctx context.Context) (ledger.Receipt, error) { return steps.Ledger.Reserve(ctx, hold) })
	step(ctx, &err, func(ctx context.Context) (*pb.Findings, error) {
		return steps.Screening.Screen(ctx, hold.Account.Org, hold.Reference, peer.Payee)
	})
	step(ctx, &err, func(ctx context.Context) (rail.Answer, error) {
		return steps.Rails.Submit(ctx, sandbox.Name, hold, rail.Transfer{Reference: hold.Reference, Amount: hold.Amount})
	})
	process.OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_SETTLEMENT}, pb.Reason_REASON_UNSPECIFIED, time.Now())
	step(ctx, &err, save)
	if err == nil {
		_, err = dbos.Recv[bool](ctx, settled, time.Minute)
	}
	step(ctx, &err, func(ctx context.Context) (ledger.Receipt, error) {
		return steps.Ledger.Post(ctx, hold, hold.Amount, activities.Closing{}, nil)
	})
	process.End(s, process.Completed, time.Now())
	step(ctx, &err, save)
	step(ctx, &err, func(ctx context.Context) (bool, error) { return true, peer.Notify(ctx) })
	return s.GetState(), err
}

// step runs a step, unless an earlier one has failed.
func step[Result any](ctx dbos.Context, err *error, run dbos.Step[Result]) {
	if *err == nil {
		_, *err = dbos.RunAsStep(ctx, run)
	}
}

func pay(ctx context.Context, app dbos.Context, id string) error {
	s, err := steps.Claim(ctx, id)
	if err != nil {
		return err
	}
	encoded, err := proto.Marshal(s)
	if err != nil {
		return err
	}
	run, err := dbos.RunWorkflow(app, payment, encoded, dbos.WithWorkflowID(s.GetReference()))
	if err == nil {
		_, err = run.GetResult()
	}
	return err
}

func serve(address, database, system, dir string) error {
	app, err := dbos.NewContext(context.Background(), dbos.Config{AppName: "bench", DatabaseURL: system})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(app, payment)
	steps, err = peer.Open(app, database, dir, func(_ context.Context, reference process.Reference) error {
		return dbos.Send(app, string(reference), true, settled)
	})
	if err = errors.Join(err, dbos.Launch(app)); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ready") })
	mux.HandleFunc("POST /{id}", func(w http.ResponseWriter, r *http.Request) {
		if err := pay(r.Context(), app, r.PathValue("id")); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return http.ListenAndServe(address, mux)
}

func main() {
	address := flag.String("addr", "", "the `address` to serve on")
	database := flag.String("database", "", "the `URL` of the ledger's database")
	system := flag.String("system", "", "the `URL` of DBOS's own database")
	dir := flag.String("dir", "", "a `folder` for the sandbox partner")
	flag.Parse()
	log.Fatal(serve(*address, *database, *system, *dir))
}

package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// write is something that a step once did to the database. None reaches a partner.
type write struct {
	of *subject
	at time.Time
	do func(context.Context) error
}

var errOtherResult = errors.New("the ledger answers otherwise than it did")

// refused reports whether a write failed for a reason that another try would meet again.
func refused(err error) bool {
	_, byLedger := errors.AsType[*temporal.ApplicationError](err)
	_, damaged := errors.AsType[*store.DamageError](err)
	return byLedger || damaged || store.Refused(err) ||
		errors.Is(err, errOtherResult) || errors.Is(err, batch.ErrOtherRows) ||
		errors.Is(err, ledger.ErrInvalid) || errors.Is(err, ledger.ErrStillHeld) || errors.Is(err, store.ErrNotFound)
}

func (s stores) writesOf(p *subject) (all []write, err error) {
	for _, story := range p.stories {
		if story.Input.GetRecoveries() > p.record.GetRecoveries() {
			// Some steps run only for the workflow that the record names.
			all = append(all, write{of: p, do: func(ctx context.Context) error {
				return s.db.Write(ctx, func(tx store.Tx) error { return tx.PutBack(ctx, 0, story.Input) })
			}})
		}
		for _, step := range story.Steps {
			var writes []write
			switch step.Name {
			case "ReserveScreenSubmit", "ScreenSubmit":
				writes, err = s.express(p, step)
			case "Submit", "Verify":
				var answer rail.Answer
				err = step.Result(&answer)
				writes = s.send(p, step.Scheduled, answer)
			case "ScreenNames":
				writes, err = s.screening(p, step)
			case "ChangeLimits":
				writes, err = s.changedLimits(p, step)
			case "Remember", "ReportHits":
				writes, err = s.again(p, step, &activities.Screening{DB: s.db})
			default:
				writes, err = s.again(p, step, &activities.Ledger{DB: s.db})
			}
			if err != nil {
				return all, err
			}
			all = append(all, writes...)
		}
	}
	return all, nil
}

// again runs a completed step once more if it is a method of steps, which it finds by name as a worker does.
// One that is still under way is left to its workflow.
func (s stores) again(p *subject, step *temporalclient.Step, steps any) ([]write, error) {
	method := reflect.ValueOf(steps).MethodByName(step.Name)
	if !method.IsValid() || !step.Completed {
		return nil, nil
	}
	args, pointers := make([]reflect.Value, method.Type().NumIn()), []any{}
	for i := 1; i < len(args); i++ {
		pointer := reflect.New(method.Type().In(i))
		args[i], pointers = pointer.Elem(), append(pointers, pointer.Interface())
	}
	first := ledger.Receipt{At: step.Ended}
	if step.Local {
		// Only a payment's Post is, and the replayed status gives its arguments.
		for i, arg := range []any{ledger.HoldOf(p.live), payments.Moved(p.live.GetPayment()), activities.Closing{}, p.live} {
			args[i+1].Set(reflect.ValueOf(arg))
		}
	}
	if err := cmp.Or(step.Arguments(pointers...), step.Result(&first)); err != nil {
		return nil, err
	}
	// A refusal moved nothing, and must not turn into a movement now.
	if first.Result != "" && first.Result != ledger.Done && len(first.Entries) == 0 {
		return nil, nil
	}
	for _, pointer := range pointers {
		// The record is put back whole, with its own times.
		if closing, ok := pointer.(*activities.Closing); ok {
			*closing = activities.Closing{}
		}
	}
	return []write{{p, first.At, func(ctx context.Context) error {
		if err := ledger.PutBackRailBooks(ctx, s.db, activities.RailOf(p.live), first); err != nil {
			return err
		}
		args[0] = reflect.ValueOf(ctx)
		results := method.Call(args)
		if err, _ := results[len(results)-1].Interface().(error); errors.Is(err, store.ErrTerminated) {
			// The record is of a later workflow, so the database has all that this one did.
			return nil
		} else if err != nil {
			return err
		}
		if step.Name == "Freeze" {
			return ledger.BackdateFreeze(ctx, s.db, process.ReferenceOf(p.live), first.At)
		}
		receipt, _ := results[0].Interface().(ledger.Receipt)
		return sameResult(step, first, receipt)
	}}}, nil
}

func sameResult(step *temporalclient.Step, first, now ledger.Receipt) error {
	if first.Result == "" || first.Result == now.Result {
		return nil
	}
	return fmt.Errorf("%w: %s was %q, and is now %q", errOtherResult, step.Name, first.Result, now.Result)
}

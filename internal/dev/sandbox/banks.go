package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Bank is a pretend bank that takes files, as one partner of Sluice's.
type Bank struct {
	Name     process.Partner
	Currency money.Currency
	Schemes  []scheme.Name
	Files    config.Files
	// KeepsAccount is set for the one that gives its account's statements, and takes pay-ins.
	KeepsAccount bool
}

// Banks lists them, with their folders under one.
func Banks(folder string) []Bank {
	european := config.Debtor{
		Name: "Sandbox Payments BV", IBAN: "NL91ABNA0417164300", BIC: "ABNANL2AXXX", ID: "SANDBOX",
		Address: rail.Address{Town: "Amsterdam", Country: "NL"},
	}
	american := config.Debtor{
		Name: "Sandbox Payments", RoutingNumber: "121042882", AccountNumber: "4000123456", ID: "1234567890",
		Address: rail.Address{Town: "New York", Region: "NY", Country: "US"},
	}
	all := []Bank{
		{"eubank", "EUR", []scheme.Name{scheme.SEPA, scheme.SEPAInstant, scheme.International}, config.Files{Debtor: european}, true},
		{"usbank", "USD", []scheme.Name{scheme.ACH}, config.Files{Debtor: american, Format: config.NACHA}, true},
		{"uswires", "USD", []scheme.Name{scheme.Wire}, config.Files{Debtor: american}, false},
	}
	for i := range all {
		files, own := &all[i].Files, filepath.Join(folder, string(all[i].Name))
		files.Outbox, files.Inbox, files.Window = filepath.Join(own, "out"), filepath.Join(own, "in"), time.Second
	}
	return all
}

// PlayBanks has banks take their files and answer them until Close. Call it before the sandbox serves.
func (s *Sandbox) PlayBanks(banks []Bank, log *slog.Logger) {
	s.banks = banks
	for _, b := range banks {
		s.deliveries.Go(func() {
			for pause := time.Duration(0); ; {
				select {
				case <-s.life.Done():
					return
				case <-time.After(pause):
				}
				pause = 200 * time.Millisecond
				if err := errors.Join(s.collect(b), s.at(s.life, b, desk.closeDay), s.answer(b)); err != nil && s.life.Err() == nil {
					log.Warn("a sandbox bank has trouble", "partner", b.Name, "error", err)
					pause = time.Second
				}
			}
		})
	}
}

// at does something in a bank's books, wholly or not at all.
func (s *Sandbox) at(ctx context.Context, b Bank, work func(desk, context.Context) error) error {
	return s.db.Write(ctx, func(tx store.Tx) error { return work(desk{b, tx, time.Now().UTC()}, ctx) })
}

// collect takes the files from a bank's outbox to taken/, or to refused/ if no answer is possible.
func (s *Sandbox) collect(b Bank) error {
	waiting, err := os.ReadDir(b.Files.Outbox)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range waiting {
		if file.IsDir() || strings.HasPrefix(file.Name(), ".") {
			continue
		}
		path, shelf := filepath.Join(b.Files.Outbox, file.Name()), "taken"
		content, failure := os.ReadFile(path)
		if failure == nil {
			failure = s.at(s.life, b, func(d desk, ctx context.Context) error { return d.take(ctx, content) })
		}
		err = errors.Join(err, failure)
		if _, refused := errors.AsType[badRequest](failure); refused {
			shelf = "refused"
		} else if failure != nil {
			continue
		}
		shelf = filepath.Join(filepath.Dir(b.Files.Outbox), shelf)
		err = errors.Join(err, os.MkdirAll(shelf, 0o700), os.Rename(path, filepath.Join(shelf, file.Name())))
	}
	return err
}

// answer puts the files that a bank owes in its inbox.
func (s *Sandbox) answer(b Bank) error {
	owed, err := store.All(s.life, s.db, scanLetter, `SELECT number, printf('%06d-%s', number, name), body FROM bank_mail WHERE partner = $1 ORDER BY number`, b.Name)
	for _, l := range owed {
		if err == nil {
			err = renameio.WriteFile(filepath.Join(b.Files.Inbox, l.id), l.body, 0o600, renameio.WithTempDir(filepath.Dir(b.Files.Inbox)))
		}
		if err == nil {
			err = s.db.Exec(s.life, `DELETE FROM bank_mail WHERE number = $1`, l.row)
		}
	}
	return err
}

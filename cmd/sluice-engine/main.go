// Command sluice-engine runs the Temporal server on one SQLite file, on loopback.
// `sluice up` starts it. It is a module of its own so that the server's pins stay out of Sluice's.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/server/common/config"
	"modernc.org/sqlite"
)

func main() {
	file := flag.String("db", "", "the SQLite `file`; made if absent. The benchmarks give the URL of an empty PostgreSQL database")
	port := flag.Int("port", 7233, "the loopback port for clients")
	supervised := flag.Bool("supervised", false, "exit when standard input closes")
	schedules := flag.Bool("schedules", true, "run the service that Temporal Schedules need")
	flag.Parse()

	if *supervised {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	}
	if err := run(*file, *port, *schedules); err != nil {
		fmt.Fprintln(os.Stderr, "sluice-engine:", err)
		os.Exit(1)
	}
}

func run(file string, port int, schedules bool) error {
	if file == "" {
		return errors.New("--db is required")
	}
	syscall.Umask(0o077)
	// The heap is small and the garbage plentiful, so at the default the collector runs many times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if strings.HasPrefix(file, "postgres://") {
		db, err := preparePostgres(ctx, file)
		if err != nil {
			return err
		}
		return serve(ctx, db, port, schedules)
	}

	// The engine of a killed `sluice up` may take a moment to go.
	waiting, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	lock := flock.New(file + ".lock")
	if _, err := lock.TryLockContext(waiting, 20*time.Millisecond); err != nil {
		return fmt.Errorf("%s is in use by another engine: %w", file, err)
	}
	defer lock.Close()

	// It is as durable as fsync, which stays in use where the system lacks it.
	_, _ = sqlite.Fdatasync(true)
	if err := prepare(context.WithoutCancel(ctx), file); err != nil {
		return err
	}
	return serve(ctx, durable(file), port, schedules)
}

func serve(ctx context.Context, db *config.SQL, port int, schedules bool) error {
	server, err := newServer(db, port, schedules)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	// Whatever was acknowledged is on disk, so there is nothing to drain.
	<-ctx.Done()
	return nil
}

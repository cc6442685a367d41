// Package e2e tests the built programs from outside: each test runs its own `sluice up`, with the
// real engine, a real worker process and the sandbox partner. Run `make build` first.
package e2e

package store

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Open opens Sluice's database, making or migrating it as needed. location is a SQLite file or a PostgreSQL URL.
func Open(ctx context.Context, location string) (*DB, error) {
	db, err := connect(location)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("the database: %w", err), db.Close())
	}
	return db, nil
}

// OpenAsFound is Open for a check that runs before a deploy. A migration by it would shut the running release out.
func OpenAsFound(ctx context.Context, location string) (*DB, error) {
	if !IsPostgres(location) {
		if _, err := os.Stat(location); err != nil {
			return nil, fmt.Errorf("the database: %w", err)
		}
	}
	db, err := connect(location)
	if err != nil {
		return nil, err
	}
	if err := db.checkVersion(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("the database: %w", err), db.Close())
	}
	return db, nil
}

func connect(location string) (*DB, error) {
	if IsPostgres(location) {
		return openPostgres(location)
	}
	return OpenSQLite(location)
}

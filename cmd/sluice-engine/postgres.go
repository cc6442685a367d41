package main

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"strings"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	store "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/schema"
	versions "go.temporal.io/server/schema/postgresql/v12"
)

// preparePostgres sets up an empty database for the benchmarks. It refuses one that has been used.
func preparePostgres(ctx context.Context, location string) (*config.SQL, error) {
	u, err := url.Parse(location)
	if err != nil {
		return nil, errors.New("the PostgreSQL URL cannot be read")
	}
	password, _ := u.User.Password()
	c := &config.SQL{
		PluginName: postgresql.PluginNamePGX, ConnectProtocol: "tcp", ConnectAddr: u.Host, User: u.User.Username(), Password: password,
		DatabaseName: strings.TrimPrefix(u.Path, "/"), MaxConns: 16, MaxIdleConns: 16,
	}
	db, err := sql.Open("pgx", location)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for _, part := range []string{"temporal", "visibility"} {
		statements, err := fs.ReadFile(schema.Assets(), "postgresql/v12/"+part+"/schema.sql")
		if err != nil {
			return nil, err
		}
		if _, err := db.ExecContext(ctx, string(statements)); err != nil {
			return nil, err
		}
	}

	admin, err := store.NewSQLAdminDB(sqlplugin.DbKindMain, c, resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	// Both schemas share the database, and the higher of their versions satisfies both checks.
	return c, errors.Join(admin.CreateSchemaVersionTables(), admin.UpdateSchemaVersion(c.DatabaseName, versions.Version, versions.Version), addNamespace(c))
}

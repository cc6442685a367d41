package main

import (
	"fmt"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/testing/freeport"
	"go.temporal.io/server/schema/sqlite"
	"go.temporal.io/server/temporal"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	clusterName = "active"
	retention   = 7 * 24 * time.Hour
)

func addNamespace(db *config.SQL) error {
	ns, err := sqlite.NewNamespaceConfig(clusterName, "default", false, nil)
	if err != nil {
		return err
	}
	ns.Detail.Config.Retention = durationpb.New(retention)
	return sqlite.CreateNamespaces(db, ns)
}

// tuning suits one small machine. None of it trades durability away.
var tuning = dynamicconfig.StaticClient{
	// At the default of 20 polls a second, every hop of a workflow waits 50 ms.
	dynamicconfig.TransferProcessorMaxPollRPS.Key(): 10_000,
	// A workflow that closes before the list is next brought up to date is written there once, and not three times.
	dynamicconfig.VisibilityProcessorMaxPollRPS.Key(): 1,
	dynamicconfig.VisibilityTaskBatchSize.Key():       2000,
	// Partitions spread load over hosts. On one host they only add forwarding.
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
	// With the default of 512 each, a goroutine works so seldom that it has to grow its stack again every time.
	dynamicconfig.TransferProcessorSchedulerWorkerCount.Key():   32,
	dynamicconfig.TimerProcessorSchedulerWorkerCount.Key():      16,
	dynamicconfig.VisibilityProcessorSchedulerWorkerCount.Key(): 8,
	// The default of 128,000 workflows, ended ones included, would take some 10 GB.
	dynamicconfig.HistoryCacheHostLevelMaxSize.Key(): 4000,
	// One write gets ready while another waits for the disk.
	dynamicconfig.ShardIOConcurrency.Key(): 4,
	// At the default of 10, the doctor waits between the pages of its list.
	dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 100,
	// At the default of 1, two callers reading a busy workflow push each other away.
	dynamicconfig.MaxBufferedQueryCount.Key(): 100,
}

func newServer(db *config.SQL, port int, schedules bool) (temporal.Server, error) {
	ports := map[primitives.ServiceName]int{
		primitives.FrontendService: port,
		primitives.HistoryService:  freeport.MustGetFreePort(),
		primitives.MatchingService: freeport.MustGetFreePort(),
		primitives.WorkerService:   freeport.MustGetFreePort(),
	}
	// Static hosts skip the gossip ring, which after a crash would wait for its dead members.
	hosts := map[primitives.ServiceName]static.Hosts{}
	services := map[string]config.Service{}
	for name, port := range ports {
		hosts[name] = static.SingleLocalHost(fmt.Sprintf("127.0.0.1:%d", port))
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnLocalHost: true}}
	}
	frontend := hosts[primitives.FrontendService].Self

	running := []string{string(primitives.FrontendService), string(primitives.HistoryService), string(primitives.MatchingService)}
	// The worker service runs only Temporal's own workflows, and polls for them all the time.
	if schedules {
		running = append(running, string(primitives.WorkerService))
	}

	return temporal.NewServer(
		temporal.WithConfig(&config.Config{
			Persistence: config.Persistence{
				DefaultStore:     "sql",
				VisibilityStore:  "sql",
				NumHistoryShards: 1,
				DataStores:       map[string]config.DataStore{"sql": {SQL: db}},
			},
			ClusterMetadata: &cluster.Config{
				FailoverVersionIncrement: 10,
				MasterClusterName:        clusterName,
				CurrentClusterName:       clusterName,
				ClusterInformation: map[string]cluster.ClusterInformation{
					clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
				},
			},
			Services:     services,
			PublicClient: config.PublicClient{HostPort: frontend},
		}),
		temporal.ForServices(running),
		temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(tuning),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error", Stdout: true}))),
	)
}

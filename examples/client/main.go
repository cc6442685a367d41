// Command client makes a payment over gRPC, and follows it to its end.
//
//	SLUICE_TOKEN=$(bin/sluice token --subject billing --org demo --roles maker) go run ./examples/client
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8481", "the server's gRPC address")
	id := flag.String("id", "example-1", "the idempotency key: run twice with one id, it pays once")
	flag.Parse()
	if err := pay(context.Background(), *addr, *id); err != nil {
		log.Fatal(err)
	}
}

func pay(ctx context.Context, addr, id string) error {
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	sluice := pb.NewWorkflowServiceClient(conn)
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+os.Getenv("SLUICE_TOKEN"))

	started, err := sluice.Start(ctx, &pb.StartRequest{Org: "demo", Id: id, Process: &pb.StartRequest_Payment{Payment: &pb.Payment{
		Account:     "eur",
		Amount:      &pb.Money{Value: "125.50", Currency: "EUR"},
		Beneficiary: &pb.Beneficiary{Name: "Ada Tiles GmbH", Iban: "DE89370400440532013000"},
		Memo:        "Invoice " + id,
	}}})
	if err != nil {
		return err
	}

	status := started.GetStatus()
	for status.GetEndedAt() == nil {
		// This returns as soon as the payment has changed, or after 30 seconds.
		changed, err := sluice.GetStatus(ctx, &pb.GetStatusRequest{Org: "demo", Id: id, AfterVersion: new(status.GetVersion())})
		if err != nil {
			return err
		}
		if status = changed.GetStatus(); status.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL {
			fmt.Println(id, "waits for an approver:", status.GetPayment().GetWarnings())
		}
	}
	fmt.Println(status.GetReference(), status.GetState())
	return nil
}

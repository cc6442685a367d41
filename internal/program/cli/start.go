package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

type starter struct {
	client
	watch    bool
	metadata pairs
}

func startCommand() *cobra.Command {
	var s starter
	var file string
	cmd := s.flags(&cobra.Command{
		Use:     "start",
		Short:   "Start a process",
		Long:    "Start a process. Its ID is the idempotency key: the same command again starts nothing new.",
		Example: "  sluice start --file request.json",
		Args:    cobra.NoArgs,
		RunE: s.run(func(ctx context.Context, _ []string) error {
			req, err := readRequest(file)
			if err != nil {
				return err
			}
			return s.start(ctx, req)
		}),
	})
	cmd.Flags().StringVarP(&file, "file", "f", "", "the API's request as JSON; - is standard input")
	cmd.PersistentFlags().BoolVar(&s.watch, "watch", false, "follow the process until it ends")
	cmd.PersistentFlags().Var(&s.metadata, "metadata", "a note of your own to find it by; give the flag once for each key")
	cmd.AddCommand(s.kindCommands()...)
	return cmd
}

func readRequest(file string) (*pb.StartRequest, error) {
	var body []byte
	var err error
	switch file {
	case "":
		return nil, errors.New("name a kind, as in `sluice start payment`, or give --file")
	case "-":
		body, err = io.ReadAll(os.Stdin)
	default:
		body, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	req := &pb.StartRequest{}
	return req, protoform.Unmarshal(body, req)
}

func (s *starter) start(ctx context.Context, req *pb.StartRequest) error {
	s.org = cmp.Or(req.GetOrg(), s.org)
	req.Org = s.org
	if req.Metadata == nil {
		req.Metadata = map[string]string{}
	}
	maps.Copy(req.Metadata, s.metadata)
	// The server says what is wrong with a request of no known kind.
	asked, _ := process.Asked(req, process.Caller{})
	res, err := s.Start(s.as(ctx, cmp.Or(process.KindOf(asked).Starter(asked), process.Maker)), req)
	if err != nil {
		return err
	}
	if err := s.print(res, func() {
		verb := "Started"
		if !res.GetCreated() {
			verb = "Already started:"
		}
		fmt.Fprintf(s.out, "%s %s %s, reference %s\n", verb, process.TraitsOf(res.GetStatus()).Word, req.GetId(), res.GetStatus().GetReference())
	}); err != nil {
		return err
	}
	switch {
	case s.watch:
		return s.follow(ctx, req.GetId())
	case process.TraitsOf(res.GetStatus()).HasItems && !s.json:
		return s.awaitVerdictOnRows(ctx, res.GetStatus())
	default:
		return nil
	}
}

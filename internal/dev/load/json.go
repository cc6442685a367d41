package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	rpc "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// HTTP keeps a connection for each caller.
var HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}

// OverJSON is a client whose Start, Decide and GetStatus go through the JSON API at a URL.
func OverJSON(url string) pb.WorkflowServiceClient {
	return pb.NewWorkflowServiceClient(jsonConn{url: url})
}

type jsonConn struct {
	grpc.ClientConnInterface
	url string
}

func (c jsonConn) Invoke(ctx context.Context, rpcName string, request, response any, _ ...grpc.CallOption) (err error) {
	method, path, body := http.MethodPost, "", []byte(nil)
	switch r := request.(type) {
	case *pb.StartRequest:
		path = r.GetOrg() + "/workflows"
		body, err = protojson.Marshal(r)
	case *pb.DecideRequest:
		path = r.GetOrg() + "/workflows/" + r.GetId() + ":decide"
		body, err = protojson.Marshal(r)
	case *pb.GetStatusRequest:
		if method, path = http.MethodGet, r.GetOrg()+"/workflows/"+r.GetId(); r.AfterVersion != nil {
			path += fmt.Sprint("?afterVersion=", r.GetAfterVersion())
		}
	default:
		err = fmt.Errorf("%s has no route here", rpcName)
	}
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, method, c.url+"/v1/orgs/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	headers, _ := metadata.FromOutgoingContext(ctx)
	req.Header["Authorization"] = headers.Get("authorization")
	res, err := HTTP.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(res.Body); err != nil {
		return err
	}
	if res.StatusCode == http.StatusOK {
		return protojson.Unmarshal(body, response.(proto.Message))
	}
	failure := &rpc.Status{}
	if protojson.Unmarshal(body, failure) != nil || failure.GetCode() == 0 {
		return fmt.Errorf("%s answered %s", c.url, res.Status)
	}
	return status.ErrorProto(failure)
}

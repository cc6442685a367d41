package server

import (
	"net/http"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/sluice-gateway/sluice/internal/process"
)

// A whole history is decoded at once, and one payload may have 2 MB.
const maxCodecBytes = 16 << 20

// serveDecode is the half of Temporal's remote codec protocol that reads. There is no /encode:
// with it, staff could make decisions in anyone's name.
func (s *Server) serveDecode(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	decoded, err := s.decode(w, r)
	if err != nil {
		writeError(w, s.translate(r.Context(), err))
		return
	}
	writeJSON(w, http.StatusOK, decoded)
}

func (s *Server) decode(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	caller, err := s.identify(r.Context(), r.Header.Get("Authorization"), s.reads)
	if err != nil {
		return nil, err
	}
	if !caller.IsStaff() {
		return nil, fail(codes.PermissionDenied, roleRequired, "only staff read histories")
	}
	s.log.InfoContext(r.Context(), "payloads are decrypted for staff", "subject", caller.Subject)
	body, unread := readBody(w, r, maxCodecBytes)
	if unread != nil {
		return nil, unread
	}
	var all common.Payloads
	if protojson.Unmarshal(body, &all) != nil {
		return nil, process.Invalid("body", "is not a list of Temporal payloads")
	}
	for i, p := range all.GetPayloads() {
		// What is not Sluice's goes back as it came.
		if plain, err := s.temporal.Codec.Decode([]*common.Payload{p}); err == nil {
			all.Payloads[i] = readable(plain[0])
		}
	}
	return protojson.Marshal(&all)
}

// readable turns a binary proto into JSON, which Temporal's tools can show.
func readable(p *common.Payload) *common.Payload {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(p.GetMetadata()[converter.MetadataMessageType]))
	if err != nil {
		return p
	}
	message := messageType.New().Interface()
	if proto.Unmarshal(p.GetData(), message) != nil {
		return p
	}
	asJSON, err := converter.NewProtoJSONPayloadConverter().ToPayload(message)
	if err != nil {
		return p
	}
	return asJSON
}

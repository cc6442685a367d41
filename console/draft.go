package console

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"net/url"
	"slices"

	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	draftsCookie = "drafts"
	maxDrafts    = 8
	// maxDraftBytes keeps them all in one cookie, once they are sealed.
	maxDraftBytes = 2000
)

// draft is a form as it was last posted. It lies in a sealed cookie, so that each post can end in a redirect, and Back
// and a reload only ever read.
type draft struct {
	// ID is the process's, and Owner the one who typed.
	ID, Owner string
	Typed     url.Values `json:",omitempty"`
	// Refusal is a google.rpc.Status.
	Refusal []byte `json:",omitempty"`
	// More is the count of the rows that have just been added to.
	More string `json:",omitempty"`
	// Started is the page of the process, once there is one.
	Started string `json:",omitempty"`
}

func (d *draft) refuse(err error) { d.Refusal, _ = proto.Marshal(status.Convert(err).Proto()) }

func (d *draft) refusal() error {
	var said spb.Status
	if err := proto.Unmarshal(d.Refusal, &said); err != nil {
		return err
	}
	return status.ErrorProto(&said)
}

func (v *visit) newDraft(id string) draft {
	return draft{ID: id, Owner: user(v.Caller)}
}

func (d *draft) is(other draft) bool { return d.ID == other.ID && d.Owner == other.Owner }

// drafts are the browser's, newest first.
func (v *visit) drafts() (all []draft) {
	var packed []byte
	if !v.cookies.get(v.r, draftsCookie, &packed) || json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&all) != nil {
		return nil
	}
	return all
}

func (v *visit) findDraft(id string) (d draft, found bool) {
	d, all := v.newDraft(id), v.drafts()
	if i := slices.IndexFunc(all, d.is); i >= 0 {
		return all[i], true
	}
	return d, false
}

// keepDraft makes room by forgetting the oldest. Of one that is too large by itself, it keeps no earlier state either.
func (v *visit) keepDraft(d draft) (kept bool) {
	all := slices.DeleteFunc(v.drafts(), d.is)
	if kept = len(packDrafts([]draft{d})) <= maxDraftBytes; kept {
		all = slices.Insert(all, 0, d)
	}
	for len(all) > maxDrafts || len(packDrafts(all)) > maxDraftBytes {
		all = all[:len(all)-1]
	}
	return v.cookies.putSmall(v.w, draftsCookie, packDrafts(all), sessionLife) == nil && kept
}

// packDrafts cannot fail: it writes strings to memory.
func packDrafts(all []draft) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression)
	_, _ = json.NewEncoder(w).Encode(all), w.Close()
	return packed.Bytes()
}

package console

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"maps"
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

// draft is a form as it was last posted. It lies in a sealed cookie, so that each post can end in a redirect, Back
// and a reload only ever read, and no address shows what was typed.
type draft struct {
	// ID is that of the process which the form starts, the path of the page that a decision is on, or an unsentID.
	ID string
	// Owner is the one who typed.
	Owner string
	Typed url.Values `json:",omitempty"`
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

// readDrafts gives the browser's, newest first.
func (v *visit) readDrafts() (all []draft) {
	var packed []byte
	if !v.cookies.get(v.r, draftsCookie, &packed) || json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&all) != nil {
		return nil
	}
	return all
}

func (v *visit) findDraft(id string) (d draft, found bool) {
	d = v.newDraft(id)
	if i := slices.IndexFunc(v.drafts, d.is); i >= 0 {
		return v.drafts[i], true
	}
	return d, false
}

// keepDraft keeps no earlier state of one that is too large by itself.
func (v *visit) keepDraft(d draft) (kept bool) {
	all := slices.DeleteFunc(v.drafts, d.is)
	if kept = len(packDrafts([]draft{d})) <= maxDraftBytes; kept {
		all = slices.Insert(all, 0, d)
	}
	return v.writeDrafts(all) && kept
}

func (v *visit) dropDraft(id string) {
	if d, found := v.findDraft(id); found {
		v.writeDrafts(slices.DeleteFunc(v.drafts, d.is))
	}
}

// writeDrafts makes room by forgetting the oldest.
func (v *visit) writeDrafts(all []draft) bool {
	for len(all) > maxDrafts || len(packDrafts(all)) > maxDraftBytes {
		all = all[:len(all)-1]
	}
	v.drafts = all
	return v.cookies.putSmall(v.w, draftsCookie, packDrafts(all), sessionLife) == nil
}

// retype makes a draft this visit's own form, as if it had just been posted.
func (v *visit) retype(d draft) {
	maps.Copy(v.r.Form, d.Typed)
	maps.Copy(v.r.PostForm, d.Typed)
}

// packDrafts cannot fail: it writes strings to memory.
func packDrafts(all []draft) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression)
	_, _ = json.NewEncoder(w).Encode(all), w.Close()
	return packed.Bytes()
}

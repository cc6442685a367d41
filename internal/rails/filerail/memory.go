package filerail

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// The memory is a folder among the drafts that outlives a restore of the database. A draft claims each of
// its references there before it is delivered, by a hard link to its stub: REFERENCE.0, or the next number
// if the drafts before were withdrawn. No link is ever replaced, so at most one draft of a reference can go.

// manifest is the content of a stub: what the database must know of a delivered file.
type manifest struct {
	File      string       `json:"file"`
	Transfers []manifested `json:"transfers"`
}

type manifested struct {
	Reference process.Reference `json:"reference"`
	Block     string            `json:"block"`
	Trace     int64             `json:"trace"`
	Day       string            `json:"day"`
}

func manifestOf(s sealedFile, parcels []parcel) manifest {
	m := manifest{File: s.id}
	for _, p := range parcels {
		m.Transfers = append(m.Transfers, manifested{p.Reference, p.block, p.Trace, p.ExecutionDate})
	}
	return m
}

// encode puts the draft's name on a line of its own, so that it is found without reading the rest.
func (m manifest) encode(d draft) ([]byte, error) {
	list, err := json.Marshal(m)
	return fmt.Appendf(nil, "%s\n%s\n", d, list), err
}

func (f draftFolder) manifest(delivered draft) (m manifest, err error) {
	content, err := os.ReadFile(f.sent(delivered))
	if err != nil {
		return m, err
	}
	_, list, _ := bytes.Cut(content, []byte("\n"))
	err = json.Unmarshal(list, &m)
	return m, err
}

// claims reads the memory for many references. It asks for the fate of each draft once.
type claims struct {
	draftFolder
	fates map[draft]fate
}

func (f draftFolder) claims() claims { return claims{f, map[draft]fate{}} }

func (f draftFolder) link(reference process.Reference, n int) string {
	return f.remembered(string(reference), "."+strconv.Itoa(n))
}

// claimant finds the draft that has a reference. If none has, next is the link by which to claim it.
func (c claims) claimant(reference process.Reference) (d draft, result fate, next string, err error) {
	for n := 0; ; n++ {
		next = c.link(reference, n)
		if claimed, err := c.has(next); err != nil || !claimed {
			return "", draftNone, next, err
		}
		if d, err = draftIn(next); err == nil && c.fates[d] == draftNone {
			c.fates[d], err = c.fate(d)
		}
		if err != nil || c.fates[d] != draftWithdrawn {
			return d, c.fates[d], "", err
		}
	}
}

func draftIn(stub string) (draft, error) {
	file, err := os.Open(stub)
	if err != nil {
		return "", err
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", stub, err)
	}
	return draft(strings.TrimSpace(line)), nil
}

var errClaimed = errors.New("another file has delivered one of its transfers, or may have")

// claim gives a draft its references.
func (f draftFolder) claim(own draft, parcels []parcel) (err error) {
	c, stub, folders := f.claims(), f.stub(own), map[string]bool{}
	for _, reference := range referencesOf(parcels) {
		first := f.link(reference, 0)
		// Nearly every reference is new, and needs nothing but its link.
		if os.Link(stub, first) != nil {
			if err := c.claimOne(own, reference); err != nil {
				return err
			}
		}
		folders[filepath.Dir(first)] = true
	}
	for folder := range folders {
		err = errors.Join(err, bankdisk.SyncFolder(folder))
	}
	return err
}

func (c claims) claimOne(own draft, reference process.Reference) error {
	for {
		switch d, result, next, err := c.claimant(reference); {
		case err != nil || d == own:
			return err
		case result == draftLying:
			// A restored database has forgotten it.
			if c.fates[d], err = c.withdraw(d); err != nil {
				return err
			}
		case result != draftNone:
			return errClaimed
		default:
			if err := c.makeFolder(filepath.Dir(next)); err != nil {
				return err
			}
			if err := os.Link(c.stub(own), next); !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
}

// memoryFolders is few enough to sync them all for one file, and enough for hundreds of millions of names.
const memoryFolders = 32

func (f draftFolder) remembered(name, suffix string) string {
	return filepath.Join(f.inMemory(fmt.Sprintf("%02d", crc32.ChecksumIEEE([]byte(name))%memoryFolders)), name+suffix)
}

func (f draftFolder) inMemory(folder string) string { return filepath.Join(f.path, "memory", folder) }

// makeFolder makes one of the memory's. It leaves a missing drafts folder missing, since that may come back.
func (f draftFolder) makeFolder(path string) error {
	for _, folder := range []string{filepath.Dir(path), path} {
		err := os.Mkdir(folder, bankdisk.FolderMode)
		if err == nil {
			err = bankdisk.SyncFolder(filepath.Dir(folder))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (f draftFolder) moveToMemory(from, to string) error {
	if err := f.makeFolder(filepath.Dir(to)); err != nil {
		return err
	}
	return moveIfThere(from, to)
}

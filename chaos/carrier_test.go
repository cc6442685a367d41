package chaos

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	fileStalled  mishap = "file lies in the outbox past the deadline"
	fileLingers  mishap = "file copied, and removed later"
	fileHeldBack mishap = "file copied, and both delivered and removed past the deadline"
	fileSlow     mishap = "file taken, and delivered past the deadline"
	fileLost     mishap = "file taken, and lost"
)

// stall outlasts the settlement deadline by enough for two operators to act.
const stall = settlementDeadline + 10*time.Second

// carrier takes files between Sluice's folders and the bank. It does not read them.
type carrier struct {
	c             *campaign
	outbox, inbox string
	bank          func(file []byte)
	mishaps       *deck[mishap]

	mu sync.Mutex
	// noticed are the names in the outbox that it is dealing with, and copies what it has not handed over yet.
	noticed map[string]bool
	copies  map[string][]byte
}

func newCarrier(c *campaign, bank func(file []byte)) *carrier {
	folder := c.t.TempDir()
	k := &carrier{
		c: c, outbox: filepath.Join(folder, "out"), inbox: filepath.Join(folder, "in"), bank: bank,
		noticed: map[string]bool{}, copies: map[string][]byte{},
		mishaps: newDeck(c.dice("files"), map[mishap]int{unharmed: 5, fileStalled: 3, fileLingers: 1, fileHeldBack: 1, fileSlow: 1, fileLost: 1}),
	}
	k.c.checkDisk(errors.Join(os.Mkdir(k.outbox, 0o700), os.Mkdir(k.inbox, 0o700)))
	c.every(50*time.Millisecond, k.collect)
	return k
}

func (k *carrier) collect() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, name := range k.c.filesIn(k.outbox) {
		if !k.noticed[name] {
			k.noticed[name] = true
			fate := k.c.draw(k.mishaps)
			k.c.later(0, func() { k.carry(name, fate) })
		}
	}
}

func (k *carrier) carry(name string, fate mishap) {
	take, remove, deliver := func() { k.copy(name) }, func() { k.remove(name) }, func() { k.handOver(name, k.bank) }
	wait, lose := func() { k.c.pause(stall) }, func() { k.handOver(name, func([]byte) {}) }
	for _, step := range map[mishap][]func(){
		unharmed:     {take, remove, deliver},
		fileStalled:  {wait, take, remove, deliver},
		fileLingers:  {take, deliver, wait, remove},
		fileHeldBack: {take, wait, deliver, remove},
		fileSlow:     {take, remove, wait, deliver},
		fileLost:     {take, remove, lose},
	}[fate] {
		step()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.noticed, name)
}

func (k *carrier) copy(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	file, err := os.ReadFile(filepath.Join(k.outbox, name))
	if k.c.checkDisk(err); err == nil {
		k.copies[name] = file
	}
}

func (k *carrier) remove(name string) { k.c.checkDisk(os.Remove(filepath.Join(k.outbox, name))) }

func (k *carrier) handOver(name string, to func([]byte)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if file := k.copies[name]; file != nil {
		to(file)
		delete(k.copies, name)
	}
}

// inTransit is what it answers to an operator who asks. What lies in the outbox is not its concern yet.
func (k *carrier) inTransit() [][]byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Values(k.copies))
}

// bring puts one of the bank's files in the inbox.
func (k *carrier) bring(name string, file []byte) { k.c.putFile(k.inbox, name, file) }

// backlog counts the files that the carrier or Sluice has yet to take.
func (k *carrier) backlog() int64 {
	return int64(len(k.c.filesIn(k.outbox)) + len(k.c.filesIn(k.inbox)))
}

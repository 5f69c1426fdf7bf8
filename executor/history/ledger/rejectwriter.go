package ledger

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// A rejected-row file is its signature, a version byte, then frames. A frame is a type byte,
// a 32-bit little-endian length and that many bytes. The first frame is the plan.
const (
	rejectsSignature = "copyinto rejects\n"
	rejectsVersion   = 1
	// ignoringVersion is that of a file which may have ignoredFrames.
	ignoringVersion = 2
	frameHeaderSize = 5

	planFrame    = 'P'
	wordingFrame = 'W' // a diag.Kind as JSON; faults cite these by number, from 1
	rejectFrame  = 'R'
	ignoredFrame = 'I' // as a rejectFrame, of a row that loaded
)

const (
	rejectsBuffer = 256 << 10
	// earlySyncBytes are sent to the disk while the load goes on, so that its commit finds little to wait for.
	earlySyncBytes = 1 << 20
)

type rejectWriter struct {
	file     *os.File
	buffer   []byte
	wordings map[*diag.Kind]int64
	// unsynced is set when rejects have been written since the last sync; named, once the file's folder is synced.
	unsynced, named bool
	// durable is unset for a temporary ledger. early runs the sync that sinceEarly counts bytes from.
	durable    bool
	early      errgroup.Group
	sinceEarly int
}

func rejectsFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the rejected rows: %w", err)
}

func createRejects(path string, p *plan.Load, durable bool) (*rejectWriter, error) {
	encoded, err := encodePlan(p)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	version := byte(rejectsVersion)
	if p.Redirect.Ignores() {
		version = ignoringVersion
	}
	w := &rejectWriter{
		file:     file,
		buffer:   append([]byte(rejectsSignature), version),
		wordings: map[*diag.Kind]int64{},
		durable:  durable,
	}
	w.early.SetLimit(1)
	w.appendFrame(planFrame, encoded)
	return w, nil
}

func (w *rejectWriter) appendFrame(frameType byte, body []byte) {
	w.buffer = append(binary.LittleEndian.AppendUint32(append(w.buffer, frameType), uint32(len(body))), body...)
}

func (w *rejectWriter) write(frameType byte, r *fault.Reject) error {
	if err := w.declareWordings(r.Faults); err != nil {
		return err
	}
	start := len(w.buffer)
	var last int64
	if r.Last {
		last = 1
	}
	b := append(w.buffer, frameType, 0, 0, 0, 0)
	b = appendNumbers(b, int64(r.File), r.Line, r.Record, r.Row, r.Offset, int64(r.Fields), last)
	b = appendNumbers(b, int64(len(r.Raw)))
	rawAt, unbuffered := len(b), 0
	if len(r.Raw) < rejectsBuffer {
		b = append(b, r.Raw...)
	} else {
		unbuffered = len(r.Raw) // a record may be 128 MiB
	}
	b = appendNumbers(appendText(b, value.Alias(r.Text)), int64(len(r.Faults)))
	for i := range r.Faults {
		b = w.appendFault(b, &r.Faults[i])
	}
	if r.Before > 0 {
		b = appendNumbers(b, r.Before)
	}
	binary.LittleEndian.PutUint32(b[start+1:], uint32(len(b)+unbuffered-start-frameHeaderSize))
	w.buffer, w.unsynced = b, true
	if len(b)+unbuffered < rejectsBuffer {
		return nil
	}
	var err error
	if unbuffered == 0 {
		err = w.flush()
	} else {
		err = w.flushAround(rawAt, r.Raw)
	}
	w.sinceEarly += len(b) + unbuffered
	if w.durable && w.sinceEarly >= earlySyncBytes && w.early.TryGo(w.syncFile) {
		w.sinceEarly = 0
	}
	return err
}

func (w *rejectWriter) declareWordings(faults []fault.Fault) error {
	for i := range faults {
		if faults[i].Err == nil {
			continue
		}
		kind := diag.From(faults[i].Err).Kind
		if w.wordings[kind] != 0 {
			continue
		}
		encoded, err := json.Marshal(kind)
		if err != nil {
			return err
		}
		w.appendFrame(wordingFrame, encoded)
		w.wordings[kind] = int64(len(w.wordings) + 1)
	}
	return nil
}

func (w *rejectWriter) appendFault(b []byte, f *fault.Fault) []byte {
	b = appendNumbers(b, int64(f.Kind), int64(f.Detail))
	b = appendNumbers(b, int64(f.Field), int64(f.Column), int64(f.Source), int64(f.Offset))
	b = appendText(appendText(b, f.Value), f.Constraint)
	if f.Err == nil {
		return appendNumbers(b, 0)
	}
	err := diag.From(f.Err)
	return appendTexts(appendNumbers(b, w.wordings[err.Kind]), err.Args)
}

func (w *rejectWriter) flush() error {
	_, err := w.file.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// flushAround writes the buffer with other bytes at a place in it.
func (w *rejectWriter) flushAround(place int, inserted []byte) error {
	parts := [...][]byte{w.buffer[:place], inserted, w.buffer[place:]}
	w.buffer = w.buffer[:0]
	for _, part := range parts {
		if _, err := w.file.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// sync also fails for an early one that did, since the system reports a lost write only once.
func (w *rejectWriter) sync() error {
	if err := errors.Join(w.flush(), w.early.Wait()); err != nil {
		return err
	}
	if _, err := os.Stat(w.file.Name()); err != nil {
		return err // it was deleted, and the rows with it
	}
	w.unsynced = false
	return w.syncFile()
}

func (w *rejectWriter) syncFile() error {
	err := w.file.Sync()
	if !w.named {
		folder := filepath.Dir(w.file.Name())
		syncFolder(folder)
		syncFolder(filepath.Dir(folder))
		w.named = true
	}
	return err
}

// syncFolder makes a new file's name durable. Not every system can sync a folder, so SQLite too ignores a failure.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func (w *rejectWriter) close() error { return errors.Join(w.flush(), w.early.Wait(), w.file.Close()) }

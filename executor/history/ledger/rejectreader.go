package ledger

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// Damaged takes the path of a rejected-row file that cannot be read.
var Damaged = &diag.Kind{Text: "the rejected-row file {1} is damaged"}

// Rejects streams the rejected rows of one load, in the order they were met.
type Rejects struct {
	Load *Load
	// Plan is the load's plan as far as it is kept: the statement, format, fields, target, columns and
	// input formats. A column's Value is a slot of the first field that it read, or nil.
	Plan *plan.Load

	// wanted is the type of the frames that Next gives.
	wanted  byte
	version byte

	file *os.File
	in   *bufio.Reader
	// left is the bytes still to read, and counted the records that the log knows of and that are still to come.
	left, counted int64
	// size and total are the file's bytes and the load's records when it was opened.
	size, total int64
	frame       []byte
	wordings    []*diag.Kind
	current     fault.Reject
}

// Rejects opens a load's rejected rows. It returns nil when there were none, or after Clear.
func (l *Ledger) Rejects(load *Load) (*Rejects, error) {
	if load.Rejected() == 0 {
		return nil, nil
	}
	return l.openFrames(load, rejectFrame)
}

// Ignored opens the rows of a load whose faults were ignored. It returns nil where there can be none.
func (l *Ledger) Ignored(load *Load) (*Rejects, error) {
	if load.Ended.IsZero() || !slices.ContainsFunc(load.Files, func(f File) bool { return f.Loaded > 0 }) {
		return nil, nil
	}
	r, err := l.openFrames(load, ignoredFrame)
	if r != nil && r.version < ignoringVersion {
		return nil, r.Close()
	}
	return r, err
}

func (l *Ledger) openFrames(load *Load, wanted byte) (*Rejects, error) {
	file, err := l.openRejects(load.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &Rejects{Load: load, total: load.Rejected(), file: file, in: bufio.NewReaderSize(file, 64<<10)}
	r.counted, r.wanted = r.total, wanted
	if err := r.readHeader(); err != nil {
		_ = file.Close() // the first failure is the one to report
		return nil, err
	}
	return r, nil
}

func (r *Rejects) readHeader() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	head := make([]byte, len(rejectsSignature)+1)
	if _, err := io.ReadFull(r.in, head); err != nil || !bytes.HasPrefix(head, []byte(rejectsSignature)) {
		return r.damaged()
	}
	r.version = head[len(head)-1]
	if r.version > ignoringVersion {
		return NewerFormat.New(r.file.Name())
	}
	r.size, r.left = info.Size(), info.Size()-int64(len(head))
	if frameType, err := r.readFrame(); err != nil || frameType != planFrame {
		return r.damaged()
	}
	if r.Plan, err = decodePlan(r.frame); err != nil {
		return r.damaged()
	}
	return nil
}

// resume goes on from where an earlier reader of the same file stopped.
func (r *Rejects) resume(earlier *Rejects) error {
	offset := earlier.size - earlier.left
	if _, err := r.file.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	r.in.Reset(r.file)
	r.left, r.counted, r.wordings = r.size-offset, r.total-earlier.total, earlier.wordings
	return nil
}

func (r *Rejects) damaged() error {
	return Damaged.New(r.file.Name()).WithHint("remove the rejected-row files with .rejects clear")
}

// readFrame returns io.EOF if the file ends early and that is to be expected, since its load did not end well.
func (r *Rejects) readFrame() (byte, error) {
	if r.left < frameHeaderSize {
		return 0, r.cutShort()
	}
	head, err := r.in.Peek(frameHeaderSize)
	if err != nil {
		return 0, err
	}
	frameType, size := head[0], frameHeaderSize+int64(binary.LittleEndian.Uint32(head[1:]))
	if size > r.left {
		return 0, r.cutShort()
	}
	r.left -= size
	if _, err := r.in.Discard(frameHeaderSize); err != nil {
		return 0, err
	}
	body := int(size - frameHeaderSize)
	if body > cap(r.frame) {
		scratch.MakeRoom(body)
	}
	r.frame = slices.Grow(r.frame[:0], body)[:body]
	_, err = io.ReadFull(r.in, r.frame)
	return frameType, err
}

func (r *Rejects) cutShort() error {
	if r.Load.Ended.IsZero() || r.Load.Error != "" {
		return io.EOF
	}
	return r.damaged()
}

// Next returns io.EOF after the last record. A record and its text are valid until the next call.
func (r *Rejects) Next() (*fault.Reject, error) {
	// A load that is running, or that died, may have written more than it has saved.
	for r.wanted == rejectFrame && r.counted > 0 || r.wanted == ignoredFrame && r.left > 0 {
		frameType, err := r.readFrame()
		if err != nil {
			return nil, err
		}
		switch frameType {
		case r.wanted:
			r.counted--
			return r.decodeReject()
		case rejectFrame, ignoredFrame:
			continue
		}
		kind := new(diag.Kind)
		if frameType != wordingFrame || json.Unmarshal(r.frame, kind) != nil {
			return nil, r.damaged()
		}
		r.wordings = append(r.wordings, kind)
	}
	return nil, io.EOF
}

func (r *Rejects) decodeReject() (*fault.Reject, error) {
	d := decoder{rest: r.frame}
	r.current = fault.Reject{
		File: int(d.number()), Line: d.number(), Record: d.number(), Row: d.number(), Offset: d.number(),
		Fields: int(d.number()), Last: d.number() != 0, Raw: d.bytes(), Faults: r.current.Faults[:0],
	}
	if text := d.bytes(); len(text) > 0 {
		r.current.Text = text
	}
	for range d.count() {
		r.current.Faults = append(r.current.Faults, r.decodeFault(&d))
	}
	// Only a record that starts within a line has this last number.
	if len(d.rest) > 0 {
		r.current.Before = d.number()
	}
	if d.damaged || r.current.File < 0 || r.current.File >= len(r.Load.Files) || len(r.current.Faults) == 0 {
		return nil, r.damaged()
	}
	return &r.current, nil
}

func (r *Rejects) decodeFault(d *decoder) fault.Fault {
	f := fault.Fault{
		Kind: fault.Kind(d.number()), Detail: fault.Detail(d.number()), Field: int(d.number()), Column: int(d.number()),
		Source: int(d.number()), Offset: int(d.number()), Value: d.text(), Constraint: d.text(),
	}
	wording := d.number()
	switch {
	case !slices.Contains(fault.Kinds, f.Kind), f.Offset < 0, f.Column < 0, f.Column > len(r.Plan.Columns),
		f.Source < 0, f.Source > len(r.Plan.Fields), wording < 0, wording > int64(len(r.wordings)):
		d.damaged = true
	case wording > 0:
		f.Err = r.wordings[wording-1].New(d.texts()...)
	}
	return f
}

// Close releases the file. It may be called on nil, and twice.
func (r *Rejects) Close() error {
	if r == nil {
		return nil
	}
	if err := r.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// Each visits every record that is left, then closes r. A nil r has none.
func (r *Rejects) Each(visit func(*fault.Reject) error) error {
	for r != nil {
		reject, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = visit(reject)
		}
		if err != nil {
			_ = r.Close() // the first failure is the one to report
			return err
		}
	}
	return r.Close()
}

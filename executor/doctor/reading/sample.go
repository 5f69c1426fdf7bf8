package reading

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/format/sniff"
	"copyinto/planner/plan"
	"copyinto/planner/value/charset"
)

const (
	tailBytes  = 8 << 10
	sweepBytes = 256 << 10
	// linesPerByte is how many lines a sweep keeps for each unusual byte.
	linesPerByte = 3
	mostSpread   = 400
)

// Sample is as much of a file as a search looks at: its start, its end, and the records that are unlike those.
type Sample struct {
	File *files.File
	// Whole is set when the start is all of the file.
	Whole bool

	start *sniff.Sample
	// wide names the form of Unicode that was decoded; with none, head and the rest are the file's own bytes.
	wide       string
	head, tail string
	// unusual are lines from all over the file with bytes beyond printable ASCII. They settle the character set.
	unusual []string
	// spread are lines from evenly spaced places.
	spread []string
	// witnesses are decoded records from further on.
	witnesses []string
}

// Take reads the start of a file.
func Take(ctx context.Context, file *files.File) (*Sample, error) {
	start, err := sniff.Take(ctx, file, "")
	if err != nil {
		return nil, err
	}
	s := &Sample{File: file}
	if start.Marked && start.Charset != charset.UTF8.Name {
		s.wide = start.Charset
	} else if s.wide = unmarkedWide(start.Text); s.wide != "" {
		if start, err = sniff.Take(ctx, file, s.wide); err != nil {
			return nil, err
		}
	}
	s.start, s.head, s.Whole = start, string(start.Text), start.Whole
	if cut := strings.LastIndexAny(s.head, "\r\n"); !s.Whole && cut > 0 {
		s.head = s.head[:cut+1]
	}
	return s, nil
}

// Shorten bounds the work on the start of a file with very long lines, which is otherwise up to 32 MiB.
func (s *Sample) Shorten() {
	const longest = 256 << 10
	if len(s.head) <= longest || s.Type() != plan.Delimited {
		return
	}
	end := strings.LastIndexAny(s.head[:longest], "\r\n") + 1
	s.head, s.Whole = strings.Clone(s.head[:cmp.Or(end, longest)]), false
	s.start.Text, s.start.Whole = []byte(s.head), false
}

// unmarkedWide recognises UTF-16 by the zero in every other byte.
func unmarkedWide(text []byte) string {
	text = text[:min(len(text), 4096)]
	var zeros [2]int
	for i, b := range text {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1]*6 > len(text) && zeros[0]*4 < zeros[1]:
		return charset.UTF16LE.Name
	case zeros[0]*6 > len(text) && zeros[1]*4 < zeros[0]:
		return charset.UTF16BE.Name
	}
	return ""
}

// Type is the kind of file that this is.
func (s *Sample) Type() plan.FileType { return s.start.Type }

// IsEmpty reports whether a file of text has none.
func (s *Sample) IsEmpty() bool {
	return s.Whole && s.Type() == plan.Delimited && strings.TrimSpace(s.head) == ""
}

func openText(ctx context.Context, file *files.File, c plan.Codec) (io.Reader, func(), error) {
	stored, err := file.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	text, err := codec.Open(stored, file.URL, c)
	if err != nil {
		return nil, nil, errors.Join(err, stored.Close())
	}
	return text, func() { _, _ = text.Close(), stored.Close() }, nil // nothing was written
}

// Sweep goes through all of a delimited file for its end and its unusual bytes.
func (s *Sample) Sweep(ctx context.Context) error {
	if s.Whole || s.Type() != plan.Delimited {
		return nil
	}
	text, closeText, err := openText(ctx, s.File, plan.Codec{Compression: s.start.Compression, Encoding: s.wide})
	if err != nil {
		return err
	}
	defer closeText()
	var wanted [256]uint8
	for b := range wanted {
		if b >= 0x7f || isStray(rune(b)) || b == '"' || b == '\\' {
			wanted[b] = linesPerByte
		}
	}
	var tail []byte
	buffer, stride := make([]byte, sweepBytes), 1
	for chunk := 0; err == nil && ctx.Err() == nil; chunk++ {
		var n int
		n, err = io.ReadFull(text, buffer)
		s.keepUnusual(buffer[:n], &wanted)
		if line, found := lineAround(buffer[:n], n*3/4); found && chunk%stride == 0 {
			s.spread = append(s.spread, line)
		}
		if len(s.spread) == mostSpread {
			for i := range mostSpread / 2 {
				s.spread[i] = s.spread[2*i]
			}
			s.spread, stride = s.spread[:mostSpread/2], 2*stride
		}
		tail = append(tail[max(0, len(tail)-tailBytes):], buffer[max(0, n-tailBytes):n]...)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.tail, err = string(tail[max(0, len(tail)-tailBytes):]), nil
	}
	return err
}

func (s *Sample) keepUnusual(chunk []byte, wanted *[256]uint8) {
	for at := 0; at < len(chunk); at++ {
		for at+8 <= len(chunk) {
			w := chunk[at : at+8 : at+8]
			if wanted[w[0]]|wanted[w[1]]|wanted[w[2]]|wanted[w[3]]|
				wanted[w[4]]|wanted[w[5]]|wanted[w[6]]|wanted[w[7]] != 0 {
				break
			}
			at += 8
		}
		if at == len(chunk) || wanted[chunk[at]] == 0 {
			continue
		}
		wanted[chunk[at]]--
		if line, found := lineAround(chunk, at); found && !slices.Contains(s.unusual, line) {
			s.unusual = append(s.unusual, line)
		}
	}
}

// lineAround gives the line that has a place in a chunk, unless that is long or the chunk has only a part of it.
func lineAround(chunk []byte, at int) (line string, found bool) {
	start, length := bytes.LastIndexByte(chunk[:at], '\n'), bytes.IndexByte(chunk[at:], '\n')
	if start < 0 || length < 0 {
		start, length = bytes.LastIndexByte(chunk[:at], '\r'), bytes.IndexByte(chunk[at:], '\r')
	}
	if start < 0 || length < 0 || at+length-start > tailBytes {
		return "", false
	}
	return string(chunk[start+1 : at+length]), true
}

// Witness adds to the sample the records that are new to it, and reports whether there are any.
func (s *Sample) Witness(records []string) bool {
	known := s.witnesses
	for _, record := range records {
		if !slices.Contains(known, record) {
			s.witnesses = append(s.witnesses, record)
		}
	}
	return len(s.witnesses) > len(known)
}

func (s *Sample) decode(text, name string) string {
	if s.wide != "" || name == charset.UTF8.Name {
		return text
	}
	decoded, _ := charset.Lookup(name).Encoding.NewDecoder().String(text) // a decoder replaces what it cannot read
	return decoded
}

// text is the sample as a file of whole records.
func (s *Sample) text(r *Reading) string {
	head := s.decode(s.head, r.Charset)
	if s.Whole && s.witnesses == nil {
		return head
	}
	records := r.records(head, r.Width, mostRecords)
	if s.Whole {
		records = records[:min(len(records), len(records)/2+2)] // the witnesses go above any footer
	}
	for len(records) > 1 && !r.isWhole(&records[len(records)-1]) {
		records = records[:len(records)-1]
	}
	size := 0
	for i := range records {
		size += records[i].size()
	}
	var text strings.Builder
	text.WriteString(head[:size] + strings.Join(s.witnesses, ""))
	if s.Whole {
		return text.String() + head[size:]
	}
	for _, line := range slices.Concat(s.spread, s.unusual) {
		line = s.decode(line, r.Charset) + "\n"
		if found := r.records(line, r.Width, 2); len(found) == 1 && r.isWhole(&found[0]) {
			text.WriteString(line)
		}
	}
	return text.String() + r.fromWholeRecord(s.decode(s.tail, r.Charset))
}

func (r *Reading) isWhole(record *Record) bool {
	return !record.Malformed && len(record.Fields) == r.Width && record.End != ""
}

// fromWholeRecord drops the start of a text that begins within a record.
func (r *Reading) fromWholeRecord(text string) string {
	for text != "" {
		line, end := r.line(text)
		text = text[len(line)+len(end):]
		if next := r.records(text, r.Width, 2); len(next) == 2 && r.isWhole(&next[0]) && r.isWhole(&next[1]) {
			break
		}
	}
	return text
}

// Excerpt stands in for a large file in a trial: the sample, stored as the file is.
func (s *Sample) Excerpt(r *Reading) *files.File {
	if s.Whole && s.witnesses == nil || !r.IsDelimited() {
		return s.File
	}
	text := s.text(r)
	if r.Marked {
		text = "\uFEFF" + text
	}
	if r.Charset != charset.UTF8.Name {
		text, _ = encoding.ReplaceUnsupported(charset.Lookup(r.Charset).Encoding.NewEncoder()).String(text)
	}
	var stored bytes.Buffer
	compressor, err := codec.Compress(&stored, r.Compression)
	if err != nil {
		return s.File
	}
	_, _ = io.WriteString(compressor, text) // a buffer takes all
	_ = compressor.Close()
	return s.File.WithContent(stored.Bytes())
}

// Lines counts those at the start of the file that the sample holds.
func (s *Sample) Lines(r *Reading) (lines int64) {
	for _, record := range r.records(s.decode(s.head, r.Charset), r.Width, mostRecords) {
		lines += record.lines()
	}
	return lines - 1
}

// Fields is how many a record has, for a statement that does not say.
func (s *Sample) Fields() int { return s.start.Layout(sniff.Given{}).Width }

// IsCompressed reports whether the sample had to be unpacked.
func (s *Sample) IsCompressed() bool { return s.start.Compression != codec.None }

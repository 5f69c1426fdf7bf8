package snowflake

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// maxFileBytes bounds one upload.
const maxFileBytes = 16 << 30

// An upload's URL says how the file's name in the stage is found.
const (
	// asNamed has the name that the driver has chosen.
	asNamed = "as"
	// fromSource has the name or the pattern that the statement gave.
	fromSource = "from"
)

func (e *execution) uploadData(t *transfer, source, naming string) *transferData {
	data := e.transferData("UPLOAD")
	data.Sources, data.Stage.URL = []string{source}, t.url(naming, baseOf(source))
	data.AutoCompress, data.SourceCompression = t.put.AutoCompress, strings.ToLower(t.put.SourceCompression)
	data.Overwrite = t.put.Overwrite
	return data
}

// baseOf is a file's name on any system.
func baseOf(source string) string { return source[strings.LastIndexAny(source, `/\`)+1:] }

// repeatedPut answers the request by which a driver asks for each file's URL, or gives nil for any other.
// That is the last PUT with the file's final name in place of its path. It need not be SQL: the name is not quoted,
// the bindings are left out, and Python replaces the path wherever else the text has it.
func (e *execution) repeatedPut() *transferData {
	if e.engine != e.client.engine {
		return nil
	}
	t := e.client.lastPut
	e.client.lastPut = nil
	if t == nil || t.arrived.Load() > 0 || len(e.request.Bindings) > 0 {
		return nil
	}
	source, ok := replacementIn(t.source.Text, e.request.Text, e.client.driver)
	name, pattern := source, baseOf(t.put.From.Path)
	switch {
	case e.client.driver == goDriver: // it keeps the folder, and the pattern up to its last wildcard
		name = source[strings.LastIndexAny(source, `/\*?]`)+1:]
	case e.client.driver == nodeDriver && source == "undefined": // it has not yet named a stream
		name = pattern
	}
	if !ok || !mayBecome(pattern, name) {
		return nil
	}
	e.client.lastPut = t
	data := e.uploadData(t, name, asNamed)
	// A new PUT can look the same. If it is one, the driver will ask for its own file's URL in turn.
	data.Sources = []string{source}
	return data
}

// replacementIn finds what has been put in place of a PUT's path to make another text.
func replacementIn(original, repeated, driver string) (replacement string, ok bool) {
	const scheme = "file://"
	before, rest, found := strings.Cut(original, scheme)
	ends := " \n;"
	switch {
	case driver == nodeDriver: // it takes a space for the path's end even within quotes, and a line break for none
		ends = " '"
	case strings.HasSuffix(before, "'"):
		ends = "'"
	}
	end := strings.IndexAny(rest, ends)
	if !found || end <= 0 {
		return "", false
	}
	written, start := rest[:end], len(before)+len(scheme)
	for _, count := range []int{1, strings.Count(original, written)} {
		length := len(written) + (len(repeated)-len(original))/count
		if length <= 0 || start+length > len(repeated) {
			continue
		}
		replacement = repeated[start : start+length]
		if strings.Replace(original, written, replacement, count) == repeated {
			return replacement, true
		}
	}
	return "", false
}

const gzipExtension = ".gz"

// mayBecome reports whether a file that a pattern selects can have a name in the stage.
func mayBecome(pattern, name string) bool {
	for _, local := range []string{name, strings.TrimSuffix(name, gzipExtension)} {
		if matches, _ := path.Match(pattern, local); matches || local == pattern {
			return true
		}
	}
	return false
}

var errFileName = &diag.Kind{Text: "'{1}' is not a file's name"}

func (p *protocol) receiveFile(w http.ResponseWriter, r *http.Request) {
	t := p.transferOf(r)
	if t == nil || t.put == nil {
		http.NotFound(w, r)
		return
	}
	if err := p.receive(t, w, r); err != nil {
		// Drivers try again after a 400 and a 5xx.
		http.Error(w, "the file was not staged; the server's standard error says why", http.StatusUnprocessableEntity)
	}
}

func (p *protocol) receive(t *transfer, w http.ResponseWriter, r *http.Request) error {
	c, ordinal := t.client, t.arrived.Add(1)
	p.mu.Lock()
	own, err := c.queue()
	p.mu.Unlock()
	if err != nil {
		return err
	}
	body := p.steadily(c.ctx, w, r)
	defer context.AfterFunc(c.ctx, func() { _ = body.control.SetReadDeadline(time.Now()) })()
	store := func(out session.Receiver) error {
		content := bufio.NewReader(http.MaxBytesReader(w, io.NopCloser(body), maxFileBytes))
		name := r.PathValue("name")
		if r.PathValue("naming") != asNamed {
			name = t.stagedName(name, ordinal, content)
		}
		if name != baseOf(name) {
			return errFileName.New(name)
		}
		isLost, err := run.Receive(c.ctx, c.engine.ShownTo(out), t.put, name, content)
		if isLost && err == nil {
			const omission = " was skipped for a different file of that name, though its driver shows UPLOADED"
			c.engine.Tally.Omit(session.Site{Source: t.source}, name+omission)
		}
		if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
			return diag.OverLimit.New(name, "16 GiB")
		}
		return err
	}
	return p.inTurn(c.ctx, c, own, func() error {
		return c.engine.Logging(t.source, session.Silence{}, func(out session.Receiver) error {
			err := store(out)
			if err != nil {
				out.Note("the file was not staged: " + err.Error())
			}
			return err
		})
	})
}

// stagedName names a file that a driver has sent without asking for its URL, as write_pandas does. Those that match
// one pattern all come to one URL, and are numbered so that none replaces another.
func (t *transfer) stagedName(source string, ordinal int64, content *bufio.Reader) string {
	name := source
	if wildcard := strings.IndexAny(name, "*?"); wildcard >= 0 {
		ending := name[strings.LastIndexAny(name, "*?")+1:]
		name = fmt.Sprintf("%s%x_%d%s", name[:wildcard], uint32(xxh3.HashString(t.token)), ordinal, ending)
	}
	head, _ := content.Peek(len(gzipSignature)) // a failed read fails again
	if t.put.AutoCompress && bytes.Equal(head, gzipSignature) && !strings.HasSuffix(name, "gz") {
		name += gzipExtension
	}
	return name
}

var gzipSignature = []byte{0x1f, 0x8b}

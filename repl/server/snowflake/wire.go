package snowflake

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"copyinto/grammar/diag"
)

// Limits on a request's body, once it is decompressed.
const (
	maxLoginBytes   = 1 << 20
	maxRequestBytes = 256 << 20
)

// reply is the body of every answer, whose status is 200 even for an error: drivers try again after most others.
type reply struct {
	Success bool    `json:"success"`
	Code    *string `json:"code"`
	Message *string `json:"message"`
	// Data has one of the types of this package, by the request.
	Data any `json:"data"`
}

func succeeded(data any) *reply { return &reply{Success: true, Data: data} }

// answering serves a request of JSON.
func (p *protocol) answering(limit int64, answer func(*http.Request) *reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := &requestBody{steadyReader: p.steadily(r.Context(), w, r), left: limit, limit: limit}
		body.zipped = r.Header.Get("Content-Encoding") == "gzip"
		r = r.WithContext(r.Context()) // net/http looks at the body of its own request
		r.Body = io.NopCloser(body)
		var answered *reply
		err := p.server.Guard(func() error {
			answered = answer(r)
			return nil
		})
		if err != nil {
			answered = refused(err)
		}
		text, err := json.Marshal(answered)
		if err != nil {
			text, _ = json.Marshal(refused(err)) // it holds only strings
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		_, _ = w.Write(text) // a client that has gone asks again, or needs no answer
	})
}

// inSession serves a request of a client that has logged in.
func (p *protocol) inSession(answer func(*client, *http.Request) *reply) http.Handler {
	return p.answering(maxRequestBytes, func(r *http.Request) *reply {
		c := p.greet(r)
		if c == nil {
			return refused(errNoSession.New())
		}
		return answer(c, r)
	})
}

// steadyReader reads a body for as long as it keeps coming, and ctx lasts.
type steadyReader struct {
	ctx     context.Context
	body    io.Reader
	control *http.ResponseController
	stall   time.Duration
}

func (p *protocol) steadily(ctx context.Context, w http.ResponseWriter, r *http.Request) *steadyReader {
	return &steadyReader{ctx, r.Body, http.NewResponseController(w), p.patience.stall}
}

func (r *steadyReader) Read(into []byte) (int, error) {
	if err := errors.Join(r.control.SetReadDeadline(time.Now().Add(r.stall)), r.ctx.Err()); err != nil {
		return 0, err
	}
	n, err := r.body.Read(into)
	if errors.Is(err, io.EOF) { // a deadline that passed while the statement ran would end the request
		_ = r.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

// requestBody decompresses a body, and refuses one that is too long.
type requestBody struct {
	*steadyReader
	zipped      bool
	plain       io.Reader
	left, limit int64
}

func (b *requestBody) Read(into []byte) (n int, err error) {
	if b.plain == nil {
		b.plain = b.steadyReader
		if b.zipped {
			if b.plain, err = gzip.NewReader(b.steadyReader); err != nil {
				return 0, err
			}
		}
	}
	n, err = b.plain.Read(into)
	b.left -= int64(n)
	if b.left < 0 {
		return n, diag.OverLimit.New("the request", humanize.IBytes(uint64(b.limit))).
			WithHint("send fewer rows at a time, or PUT a file and COPY it")
	}
	return n, err
}

func decode[T any](r *http.Request) (request T, err error) {
	text, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(text, &request)
	}
	if err != nil && !diag.OverLimit.Is(err) {
		err = errBadRequest.New(err.Error())
	}
	return request, err
}

// scalar is a string, a number, a boolean or null, as text. Drivers differ in which they send.
type scalar struct {
	text  string
	given bool
}

func (s *scalar) UnmarshalJSON(text []byte) error {
	s.given = text[0] != 'n'
	switch {
	case text[0] == '"':
		return json.Unmarshal(text, &s.text)
	case s.given:
		s.text = string(text)
	}
	return nil
}

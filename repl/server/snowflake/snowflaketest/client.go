// Package snowflaketest is a small client of Snowflake's protocol, for tests and benchmarks that need no real driver.
package snowflaketest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/google/uuid"
)

// Client is one session, on connections of its own.
type Client struct {
	URL, Token string
	Session    int64
	HTTP       *http.Client

	mu     sync.Mutex
	open   []net.Conn
	killed bool
}

// Reply is an answer to any request.
type Reply struct {
	Success       bool
	Code, Message string
	Data          struct {
		Token        string
		SessionID    int64
		QueryID      string
		GetResultURL string
		Total        int64
		Rowset       [][]*string
		Chunks       []struct{ URL string }
		StageInfo    struct{ PresignedURL string }
	}
}

// Error is a reply that is no success.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Object is a request's body, or a part of one.
type Object = map[string]any

// New is a client that has not logged in.
func New(url string) *Client {
	c := &Client{URL: url}
	c.HTTP = &http.Client{Transport: &http.Transport{DialContext: c.dial}}
	return c
}

func (c *Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.killed {
		return nil, net.ErrClosed
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		c.open = append(c.open, conn)
	}
	return conn, err
}

// Kill closes the connections for good, as the end of a process does.
func (c *Client) Kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.killed = true
	for _, conn := range c.open {
		_ = conn.Close() // it may be closed already
	}
}

// LogIn opens the session. The name of a driver decides the format of results; "" gets JSON.
func (c *Client) LogIn(ctx context.Context, password, driver string) error {
	login := Object{"LOGIN_NAME": "tester", "PASSWORD": password, "CLIENT_APP_ID": driver}
	reply, err := c.Call(ctx, "/session/v1/login-request", Object{"data": login})
	if err == nil {
		c.Token, c.Session = reply.Data.Token, reply.Data.SessionID
	}
	return err
}

// LogOut closes the session and its connections.
func (c *Client) LogOut(ctx context.Context) error {
	defer c.Kill()
	_, err := c.Call(ctx, "/session?delete=true", Object{})
	return err
}

// Call posts a body, or with nil gets a path.
func (c *Client) Call(ctx context.Context, path string, body Object) (*Reply, error) {
	method, text := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		text, _ = json.Marshal(body) // tests give plain values
	}
	var answer bytes.Buffer
	if err := c.Send(ctx, method, c.URL+path, bytes.NewReader(text), &answer); err != nil {
		return nil, err
	}
	reply := &Reply{}
	if err := json.Unmarshal(answer.Bytes(), reply); err != nil {
		return nil, err
	}
	if !reply.Success {
		return reply, &Error{reply.Code, reply.Message}
	}
	return reply, nil
}

// Send makes a request, and copies its answer. Any status but 200 is an error.
func (c *Client) Send(ctx context.Context, method, url string, body io.Reader, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", `Snowflake Token="`+c.Token+`"`)
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(answer, response.Body)
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}

// Submit sends a query's request under an id, and gives the first answer.
func (c *Client) Submit(ctx context.Context, requestID string, request Object) (*Reply, error) {
	return c.Call(ctx, "/queries/v1/query-request?requestId="+requestID, request)
}

// Run runs a statement to its end.
func (c *Client) Run(ctx context.Context, sql string) (*Reply, error) {
	reply, err := c.Submit(ctx, uuid.NewString(), Object{"sqlText": sql})
	for err == nil && reply.Data.GetResultURL != "" {
		reply, err = c.Call(ctx, reply.Data.GetResultURL, nil)
	}
	return reply, err
}

// Put stages a file as it is.
func (c *Client) Put(ctx context.Context, name, stage string, content io.Reader) error {
	reply, err := c.Run(ctx, fmt.Sprintf("PUT file:///%s %s AUTO_COMPRESS = FALSE", name, stage))
	if err != nil {
		return err
	}
	return c.Send(ctx, http.MethodPut, reply.Data.StageInfo.PresignedURL, content, io.Discard)
}

// Text is the rows that came with a reply in JSON, with commas between the values and semicolons between the rows.
func (r *Reply) Text() string {
	var text []byte
	for _, row := range r.Data.Rowset {
		for _, cell := range row {
			if cell != nil {
				text = append(text, *cell...)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = ';'
	}
	return string(bytes.TrimSuffix(text, []byte(";")))
}

package snowflake

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// rememberedRequests is how many of a session's latest requests are recognized when they are sent again.
const rememberedRequests = 10_000

type queryRequest struct {
	Text    string `json:"sqlText"`
	IsAsync bool   `json:"asyncExec"`
	// IsInternal is set on what the driver sends for its own ends.
	IsInternal   bool               `json:"isInternal"`
	DescribeOnly bool               `json:"describeOnly"`
	Parameters   map[string]scalar  `json:"parameters"`
	Bindings     map[string]binding `json:"bindings"`
	BindStage    string             `json:"bindStage"`
}

// query is a statement that a client has sent, and in time its reply.
type query struct {
	id      string
	session int64
	// textHash tells a request that is sent again from another with the same id, as Go's driver sends for a PUT.
	textHash uint64
	isAsync  bool
	began    time.Time
	// done is closed when the query has ended.
	done chan struct{}

	// The protocol's mu guards the rest. cancel is nil once the query has ended.
	cancel context.CancelFunc
	// isCanceled is set once a client has asked for that.
	isCanceled bool
	ended      time.Time
	// reply is nil until then, and again once it is no longer kept.
	reply *reply
}

func newQuery(c *client) *query {
	return &query{id: uuid.NewString(), session: c.engine.Number, began: time.Now(), done: make(chan struct{})}
}

func (p *protocol) submit(c *client, r *http.Request) *reply {
	request, err := decode[queryRequest](r)
	if err != nil {
		return refused(err)
	}
	if request.BindStage != "" {
		return refused(diag.NotSupported.New("binding through a stage"))
	}
	q, err := p.begin(c, &request, r.URL.Query().Get("requestId"))
	switch {
	case err != nil:
		return refused(err)
	case q.isAsync:
		return q.inProgress()
	}
	return p.await(r.Context(), q)
}

// begin starts a request's statement, unless the same request has already.
func (p *protocol) begin(c *client, request *queryRequest, requestID string) (*query, error) {
	q := newQuery(c)
	q.textHash, q.isAsync = xxh3.HashString(request.Text), request.IsAsync
	mayJumpQueue := cancelsOthers(request.Text)
	p.mu.Lock()
	defer p.mu.Unlock()
	if earlier := c.requests[requestID]; earlier != nil && earlier.textHash == q.textHash {
		return earlier, nil
	}
	jumpsQueue := mayJumpQueue && c.waiting > 0
	t, err := c.queue()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(c.ctx)
	q.cancel, c.pending[q], p.kept.queries[q.id] = cancel, true, q
	c.isClosing = false
	c.remember(requestID, q)
	go func() {
		defer cancel()
		work := &execution{protocol: p, client: c, query: q, request: request}
		if jumpsQueue {
			work.conclude(work.besideSession(ctx))
			_ = p.inTurn(context.Background(), c, t, func() error { return nil }) // the session lasts until here
			return
		}
		work.conclude(work.inSession(ctx, t))
	}()
	return q, nil
}

// remember is called with mu held.
func (c *client) remember(requestID string, q *query) {
	if requestID == "" {
		return
	}
	if c.requests[requestID] == nil {
		c.requestIDs = append(c.requestIDs, requestID)
	}
	c.requests[requestID] = q
	if len(c.requestIDs) > rememberedRequests {
		delete(c.requests, c.requestIDs[0])
		c.requestIDs = c.requestIDs[1:]
	}
}

func (p *protocol) finish(c *client, q *query, answer *reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(c.pending, q)
	q.reply, q.ended, q.cancel = answer, time.Now(), nil
	p.kept.add(q)
	close(q.done)
}

// await gives a query's reply, or after a while tells the client to ask again.
func (p *protocol) await(ctx context.Context, q *query) *reply {
	timer := time.NewTimer(p.patience.reply)
	defer timer.Stop()
	select {
	case <-q.done:
	case <-timer.C:
		return q.inProgress()
	case <-ctx.Done():
		return q.inProgress()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.unheard, q)
	if q.reply == nil {
		return failed(errForgotten.New(q.id), q.id, &grammar.Secrets{})
	}
	return q.reply
}

type progressData struct {
	QueryID   string `json:"queryId"`
	ResultURL string `json:"getResultUrl"`
}

func (q *query) inProgress() *reply {
	code, message := "333333", "Query execution in progress."
	if q.isAsync {
		code, message = "333334", "Asynchronous execution in progress."
	}
	data := progressData{q.id, "/queries/" + q.id + "/result"}
	return &reply{Success: true, Code: &code, Message: &message, Data: data}
}

// find gives any session's query, or nil.
func (p *protocol) find(id string) *query {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.kept.queries[id]
}

func (p *protocol) resultOf(_ *client, r *http.Request) *reply {
	q := p.find(r.PathValue("id"))
	if q == nil {
		return refused(errNoStatement.New(r.PathValue("id")))
	}
	return p.await(r.Context(), q)
}

type statusData struct {
	Queries  []queryStatus `json:"queries"`
	SQLState string        `json:"sqlState,omitempty"`
}

type queryStatus struct {
	ID           string  `json:"id"`
	Status       string  `json:"status"`
	SessionID    int64   `json:"sessionId"`
	StartTime    int64   `json:"startTime"`
	EndTime      int64   `json:"endTime"`
	ErrorCode    *string `json:"errorCode,omitempty"`
	ErrorMessage *string `json:"errorMessage,omitempty"`
}

func (p *protocol) statusOf(c *client, r *http.Request) *reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.kept.queries[r.PathValue("id")]
	if q == nil {
		return succeeded(statusData{Queries: []queryStatus{}})
	}
	data := statusData{}
	status := queryStatus{ID: q.id, Status: "RUNNING", SessionID: q.session, StartTime: q.began.UnixMilli()}
	if q.reply != nil {
		if !c.isClosing {
			delete(p.unheard, q)
		}
		status.Status, status.EndTime = "SUCCESS", q.ended.UnixMilli()
		if failure, hasFailed := q.reply.Data.(failureData); hasFailed {
			status.Status, status.ErrorCode, status.ErrorMessage = "FAILED_WITH_ERROR", q.reply.Code, q.reply.Message
			data.SQLState = failure.SQLState
		}
	}
	data.Queries = []queryStatus{status}
	return succeeded(data)
}

package snowflake

import (
	"net/http"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

func (p *protocol) abortRequest(c *client, r *http.Request) *reply {
	request, err := decode[struct {
		ID string `json:"requestId"`
	}](r)
	if err != nil {
		return refused(err)
	}
	p.mu.Lock()
	q := c.requests[request.ID]
	p.mu.Unlock()
	return p.abort(q)
}

func (p *protocol) abortQuery(_ *client, r *http.Request) *reply {
	return p.abort(p.find(r.PathValue("id")))
}

func (p *protocol) abort(q *query) *reply {
	if !p.cancel(q) {
		return refused(errNotRunning.New())
	}
	return succeeded(nil)
}

// cancel reports whether the query was still running. It may be nil.
func (p *protocol) cancel(q *query) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q == nil || q.cancel == nil {
		return false
	}
	q.isCanceled = true
	q.cancel()
	return true
}

// longestCancel is more than any statement that only cancels another needs.
const longestCancel = 1000

// cancelsOthers reports whether a text is a SELECT or a CALL of a function that cancels, which cannot wait for the
// statements that its session is still running.
func cancelsOthers(text string) bool {
	if len(text) > longestCancel || !grammar.Mentions(text, "SYSTEM$CANCEL_") {
		return false
	}
	list, err := grammar.Parse(dialect.Snowflake, &diag.Source{Text: text})
	if err != nil || len(list) != 1 {
		return false
	}
	isCancel := func(name string) bool { return strings.HasPrefix(strings.ToUpper(name), "SYSTEM$CANCEL_") }
	switch stmt := list[0].(type) {
	case *grammar.Query:
		return grammar.Has(stmt, func(call *grammar.Call) bool { return isCancel(call.Name) }) &&
			!grammar.Mentions(text, "LAST_QUERY_ID")
	case *grammar.CallProcedure:
		return isCancel(stmt.Procedure.String())
	}
	return false
}

package tds

import (
	"context"
	"errors"
	"strconv"

	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// reply is the session.Receiver that answers one request. Warnings and notes are not the server's, so only
// the log has them.
type reply struct {
	session.Silence
	*connection
	ctx context.Context
	// pending is the latest done. It is held back, since only what follows tells whether it is the last.
	pending *done
	// isOpen is set until pending's statement has ended, and hasRows while its result may yet fail.
	isOpen, hasRows bool
	// hasErred is set when the running statement has sent an error and gone on.
	hasErred bool
	// inCall is set while a remote call runs, which sends its own last done. callFailed says how it went.
	inCall, callFailed bool
	// broken is a fault in the rows of a bulk copy, after which the connection cannot go on.
	broken error
}

func (c *connection) newReply() *reply { return &reply{connection: c, ctx: context.Background()} }

// release sends the pending done, as more follows.
func (r *reply) release() {
	if r.pending != nil {
		r.pending.status |= doneMore
		r.out.data = r.pending.append(r.out.data)
	}
	r.pending, r.isOpen, r.hasRows = nil, false, false
}

func (r *reply) hold(d done) {
	r.release()
	if d.token == 0 && r.inCall {
		d.token = tokenDoneInProcedure
	}
	r.pending, r.isOpen = &d, true
	_ = r.out.sendFull(kindReply) // end returns it too
}

// end tells what has changed in the session, and sends the reply.
func (r *reply) end() error {
	r.announceChanges(session.Outcome{})
	return r.send()
}

func (r *reply) send() error {
	if r.pending == nil || r.pending.token == tokenDoneInProcedure {
		r.inCall = false
		r.hold(done{})
	}
	r.out.data = r.pending.append(r.out.data)
	r.pending, r.isOpen, r.hasRows = nil, false, false
	return r.out.end(kindReply)
}

// sized writes a token that starts with its length.
func (r *reply) sized(token byte, body []byte) {
	r.out.data = append(le.AppendUint16(append(r.out.data, token), uint16(len(body))), body...)
}

func (r *reply) ResultSet(columns []rows.Column, cursor rows.Cursor, _ value.Settings) (count int64, err error) {
	sent := r.describe(columns)
	err = rows.Each(cursor, func(row []value.Value) (err error) {
		data := append(r.out.data, tabular.TokenRow)
		for i := range sent {
			if data, err = sent[i].Append(data, row[i]); err != nil {
				return err
			}
		}
		r.out.data, count = data, count+1
		if len(data) < r.out.size {
			return nil
		}
		return errors.Join(r.out.sendFull(kindReply), r.ctx.Err())
	})
	r.hasRows = err != nil
	return count, err
}

// describe starts a result.
func (r *reply) describe(columns []rows.Column) []tabular.Type {
	r.hold(done{command: commandSelect})
	sent := make([]tabular.Type, len(columns))
	data := le.AppendUint16(append(r.out.data, tabular.TokenColumns), uint16(len(columns)))
	for i, column := range columns {
		sent[i] = tabular.TypeOf(column.Type, r.login.readsUTF8)
		data = tabular.AppendName(appendDescription(data, column, &sent[i]), column.Name)
	}
	r.out.data = data
	return sent
}

func (r *reply) Affected(count int64) {
	if !r.isOpen || r.pending.status&doneCounted != 0 {
		r.hold(done{command: commandBulk})
	}
	r.pending.status, r.pending.count = r.pending.status|doneCounted, count
}

// Done sends nothing for a statement that has no result, no count and no error, since no driver shows one.
func (r *reply) Done(outcome session.Outcome) {
	if r.hasErred && !r.isOpen {
		r.hold(done{})
	}
	if r.isOpen {
		r.pending.command = commandOf(outcome.Statement)
		if r.hasErred {
			r.pending.status |= doneError
		}
		if outcome.Nested {
			r.pending.token = tokenDoneInProcedure
		}
	}
	r.isOpen, r.hasErred = false, false
	r.announceChanges(outcome)
	switch outcome.Statement.(type) {
	case *grammar.Exec, *grammar.ExecText:
		switch {
		case outcome.Nested:
		case r.inCall:
			r.callFailed = outcome.Err != nil
		case outcome.Err == nil:
			r.endProcedure(0)
		}
	}
}

func (r *reply) endProcedure(status uint16) {
	if r.pending != nil && r.pending.status&(doneError|doneCounted) == doneError && status == doneError && !r.hasRows {
		r.pending = nil // one error has one done
	}
	r.hold(done{token: tokenDoneProcedure, status: status, command: commandExecute})
	r.isOpen = false
}

func (r *reply) Print(text string) {
	r.release()
	r.message(diag.Wording{Text: r.masked(text)}, "", 1)
}

func (r *reply) Error(err *diag.Error) {
	if !r.hasRows {
		r.release()
	}
	r.hasErred = r.messages(err) || r.hasErred
}

// Failure shows no error for a statement that the client has stopped itself.
func (r *reply) Failure(err *diag.Error) {
	if tabular.Malformed.Is(err) {
		r.broken = err
	}
	if !r.hasRows {
		r.hold(done{})
	}
	if r.ctx.Err() == nil && !errors.Is(err, errWithdrawn) {
		r.messages(err)
	}
	r.pending.status |= doneError
	r.isOpen, r.hasErred = true, false
}

// lastNoticeLevel is the highest of a message that is no error.
const lastNoticeLevel = 10

// messages writes an error with those that the server sends around it, and reports whether it is more than a notice.
func (r *reply) messages(err *diag.Error) (isError bool) {
	companions := func(list []*diag.Error) {
		for _, other := range list {
			if other.Kind.Text != "" || other.In(r.dialect).Vendor {
				r.messages(other)
			}
		}
	}
	companions(err.Before)
	wording := r.wording(err)
	r.message(wording, err.Procedure, err.Position().Line)
	companions(err.After)
	return wording.Level > lastNoticeLevel
}

// wording adds the hint to an error of our own, which has the number that a script's own errors have.
func (c *connection) wording(err *diag.Error) diag.Wording {
	const ownNumber = 50000
	wording := err.In(c.dialect)
	if !wording.Vendor && err.Hint != "" {
		wording.Text += "; " + err.Hint
	}
	if wording.Code == 0 && wording.Level > lastNoticeLevel {
		wording.Code = ownNumber
	}
	wording.Text = c.masked(wording.Text)
	return wording
}

func (c *connection) masked(text string) string {
	if c.session == nil {
		return text
	}
	return c.session.Secrets.MaskMessage(text)
}

func (r *reply) message(wording diag.Wording, procedure string, line int) {
	const longest = 16000
	token, level := byte(tokenError), wording.Level
	if level <= lastNoticeLevel {
		token, level = tokenInfo, level%lastNoticeLevel // the server too sends 10 as 0
	}
	state, err := strconv.Atoi(wording.State)
	if err != nil {
		state = 1
	}
	body := append(le.AppendUint32(nil, uint32(wording.Code)), byte(state), byte(level))
	body = tabular.AppendCounted(body, wording.Text, 2, longest)
	body = tabular.AppendName(tabular.AppendName(body, "copyinto"), procedure)
	r.sized(token, le.AppendUint32(body, uint32(line)))
	_ = r.out.sendFull(kindReply) // end returns it too
}

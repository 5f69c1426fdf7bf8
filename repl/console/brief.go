package console

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Brief is the receiver of a run's own session. On a terminal it shows each load at a glance, in place of the
// vendor's replies and of a message for each bad row. Elsewhere it is its Console, unless it is Quiet.
type Brief struct {
	*Console
	Session *session.Session
	// Quiet leaves out statuses, counts and what the script prints.
	Quiet bool
	// Context ends the reading of a load's rejects.
	Context context.Context

	// mu guards the rest, since a query that is read ahead sends its messages from another goroutine.
	mu sync.Mutex
	// tolerated has the first of each kind of message about a bad row, until its load is shown.
	tolerated []*diag.Error
	// count is a count of rows that a load's own line may make needless; nil for none.
	count *int64
	// newHazards are the running statement's, and hazards those of each load that has been shown.
	newHazards int64
	hazards    map[int64]int64
	// warned counts the warnings by their gist, which gists has in order.
	warned map[string]int64
	gists  []string
}

// ShowsTables reports whether results are laid out for a person at a terminal.
func (c *Console) ShowsTables() bool { return c.Style.Terminal && c.Style.Format == "table" }

// Reply implements session.ReplyReceiver.
func (b *Brief) Reply(result *session.Result, settings value.Settings) (int64, error) {
	isLoad := result.Reply == session.LoadReply
	switch {
	case isLoad && b.Terminal && b.ShowsTables(), !isLoad && b.Quiet:
		return session.Silence{}.ResultSet(result.Columns, result.Rows, settings)
	case isLoad, !b.ShowsTables():
		return b.ResultSet(result.Columns, result.Rows, settings)
	}
	var count int64
	err := rows.Each(result.Rows, func(row []value.Value) error {
		count++
		b.Text(replyLine(result, row))
		return nil
	})
	return count, err
}

func replyLine(result *session.Result, row []value.Value) string {
	if result.Reply == session.StatusReply {
		return row[0].Text()
	}
	if result.Reply == session.UploadReply {
		const source, target, status = 0, 1, 6
		return diag.Escape(row[source].Text() + " " + strings.ToLower(row[status].Text()) + " as " + row[target].Text())
	}
	var parts []string
	for i, column := range result.Columns {
		if fate, isRows := strings.CutPrefix(column.Name, "number of rows "); isRows {
			parts = append(parts, session.Count(row[i].Int(), "row")+" "+fate)
		} else if row[i].Int() != 0 || i == 0 {
			parts = append(parts, column.Name+": "+humanize.Comma(row[i].Int()))
		}
	}
	return strings.Join(parts, ", ")
}

// Print shows what the script or the server has to say.
func (b *Brief) Print(text string) {
	if !b.Quiet {
		b.Console.Print(text)
	}
}

// Affected shows a count of rows, unless a load's own line is about to.
func (b *Brief) Affected(count int64) {
	switch {
	case b.Quiet:
	case b.Terminal && len(b.Session.Tally.Untold) > 0:
		b.count = &count
	default:
		b.Console.Affected(count)
	}
}

// Error keeps a tolerated row's message from a terminal, where its load shows the causes.
func (b *Brief) Error(err *diag.Error) {
	if !b.Terminal {
		b.Console.Error(err)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.ContainsFunc(b.tolerated, func(known *diag.Error) bool { return known.Kind == err.Kind }) {
		b.tolerated = append(b.tolerated, err)
	}
}

// Warn says each warning once on a terminal. Close tells how often they came.
func (b *Brief) Warn(warning *diag.Error, hazard bool) {
	if !b.Terminal {
		b.Console.Warn(warning, hazard)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if hazard {
		b.newHazards++
	}
	gist := wording.Gist(warning)
	if b.warned == nil {
		b.warned = map[string]int64{}
	}
	b.warned[gist]++
	if b.warned[gist] > 1 {
		b.countWarning(hazard)
		return
	}
	b.gists = append(b.gists, gist)
	b.Console.Warn(warning, hazard)
}

// Done shows the loads that have ended.
func (b *Brief) Done(session.Outcome) { b.tell() }

// Failure shows an error after the load that it ended.
func (b *Brief) Failure(err *diag.Error) {
	b.tell()
	b.Console.Failure(err)
}

// Close sums up the loads and the warnings since it was last called.
func (b *Brief) Close() {
	b.tell()
	if b.Terminal && !b.Quiet && len(b.hazards) > 1 {
		b.overview()
	}
	for _, gist := range b.gists {
		if times := b.warned[gist]; times > 1 {
			text := fmt.Sprintf("%s times in all: %s", humanize.Comma(times), b.inLine(gist))
			b.line(yellow, "warning", keepStart(text, widthOr(b.Width)-len("warning: ")))
		}
	}
	b.hazards, b.warned, b.gists = nil, nil, nil
}

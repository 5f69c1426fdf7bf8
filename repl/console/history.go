package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"copyinto/executor/history/ledger"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// Loads lists loads of the history, a line each. A terminal gets the latest only.
func (c *Console) Loads(loads []*ledger.Load, settings value.Settings) error {
	if !c.ShowsTables() {
		return c.loadsResult(loads, settings)
	}
	const shown = 20
	earlier := max(len(loads)-shown, 0)
	cells := [][]string{{"load", "started", "table", "files", "loaded", "rejected", "status"}}
	for _, load := range loads[earlier:] {
		cells = append(cells, []string{
			strconv.FormatInt(load.ID, 10), load.Started.In(time.Local).Format("Jan _2 15:04"), tableOf(load),
			humanize.Comma(int64(len(reached(load)))), humanize.Comma(loadedBy(load)), humanize.Comma(load.Rejected()),
			StatusOf(load),
		})
	}
	columns := []column{numbers, words, {cut: keepStart}, numbers, numbers, numbers, words}
	c.Text(strings.Join(c.grid(columns, cells, "", widthOr(c.Style.Width)), "\n"))
	if earlier > 0 {
		c.Text("copyinto.loads also has " + session.Count(int64(earlier), "earlier load"))
	}
	return nil
}

func (c *Console) loadsResult(loads []*ledger.Load, settings value.Settings) error {
	set := types.Of(settings.Dialect)
	columns := []rows.Column{
		{Name: "load_id", Type: set.BigInt}, {Name: "started_at", Type: set.Timestamp},
		{Name: "table_name", Type: set.Text}, {Name: "files", Type: set.BigInt},
		{Name: "rows_loaded", Type: set.BigInt}, {Name: "rows_rejected", Type: set.BigInt},
		{Name: "status", Type: set.Text},
	}
	var data [][]value.Value
	for _, load := range loads {
		data = append(data, []value.Value{
			value.OfInt(load.ID), convert.FromTime(set.Timestamp, load.Started.In(settings.Location())),
			value.TextOrNull(load.Table.Object), value.OfInt(int64(len(reached(load)))),
			value.OfInt(loadedBy(load)), value.OfInt(load.Rejected()), value.OfText(StatusOf(load)),
		})
	}
	_, err := c.ResultSet(columns, rows.Slice(data), settings)
	return err
}

// Rejects shows a load's rejected rows by cause, on the terminal that results go to.
func (c *Console) Rejects(load *ledger.Load, rejects *digest.Digest) {
	// screenLines is what a small terminal has for causes and their examples.
	const screenLines = 20
	width, causes := widthOr(c.Style.Width), rejects.Causes()
	folder, isOneFile := folderOf(load), len(reached(load)) == 1
	examples := max(1, screenLines/len(causes)/c.linesOfSample()-1)
	c.clearProgress()
	fmt.Fprintln(c.Stdout, c.headline(load, width))
	for _, cause := range causes {
		text := cause.Examples[0].Message
		if cause.Column != "" {
			text = cause.Column + ": " + text
		}
		if cause.Files > 1 {
			text += ", in " + session.Count(int64(cause.Files), "file")
		}
		lead := countLead(cause.Rows, causes[0].Rows)
		c.Text(lead + keepBothEnds(c.inLine(text), width-len(lead)))
		for _, example := range cause.Examples[:min(len(cause.Examples), examples)] {
			c.sample(example.Sample, placeOf(example.Sample, folder, isOneFile), len(lead), width)
		}
	}
}

// countLead starts a line with a count, in a column that the largest fits. It leaves 0 blank.
func countLead(count, largest int64) string {
	text := humanize.Comma(count)
	if count == 0 {
		text = ""
	}
	return fmt.Sprintf("  %*s  ", len(humanize.Comma(largest)), text)
}

// linesOfSample is 2 where a line of carets must stand in for colour.
func (c *Console) linesOfSample() int {
	if c.Colour {
		return 1
	}
	return 2
}

// sample shows a record after its place, cut around its mark to fit the terminal.
func (c *Console) sample(s digest.Sample, place string, indent, width int) {
	lead := strings.Repeat(" ", indent)
	if place != "" {
		place = keepEnd(c.inLine(place), width/3) + "  "
	}
	room := width - indent - ruler.StringWidth(place)
	before, marked, after := c.inLine(s.Before), keepStart(c.inLine(s.Marked), room/2), c.inLine(s.After)
	room -= ruler.StringWidth(marked)
	before = keepEnd(before, max(room*2/3, room-ruler.StringWidth(after)))
	after = keepStart(after, room-ruler.StringWidth(before))
	if marked == "" || c.Colour {
		fmt.Fprintln(c.Stdout, lead+c.paint(faint, place)+before+c.paint(mark, marked)+after)
		return
	}
	fmt.Fprintln(c.Stdout, lead+place+before+marked+after+"\n"+diag.Caret(lead+place+before, marked))
}

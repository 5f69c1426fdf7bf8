package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"copyinto/executor/history"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// These bound what is shown of a load, and of a run, so that it fits a screen.
const (
	loadFilesShown = 12
	causesShown    = 8
	loadsShown     = 30
)

// tell shows the loads that have ended, and whatever was kept back for them.
func (b *Brief) tell() {
	ended := b.Session.Tally.Untold
	b.Session.Tally.Untold = nil
	if !b.Terminal {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range ended {
		if err := b.tellOf(id); err != nil && b.Context.Err() == nil {
			b.Note("load " + strconv.FormatInt(id, 10) + " cannot be shown: " + err.Error())
		}
	}
	for _, err := range b.tolerated {
		b.Console.Error(err)
	}
	if b.count != nil {
		b.Console.Affected(*b.count)
	}
	b.tolerated, b.count, b.newHazards = nil, nil, 0
}

func (b *Brief) tellOf(id int64) error {
	load, err := b.Session.Ledger.Find(ledger.Filter{ID: id})
	if load == nil || len(reached(load)) == 0 {
		return err
	}
	if b.hazards == nil {
		b.hazards = map[int64]int64{}
	}
	b.hazards[id], b.newHazards = b.newHazards, 0
	if b.Quiet && isSound(load) {
		return nil
	}
	if b.count != nil && *b.count == loadedBy(load) {
		b.count = nil
	}
	width := widthOr(b.Width)
	b.lines(b.headline(load, width))
	if files := reached(load); len(files) > 1 {
		b.lines(b.fileLines(load, files, width)...)
	}
	rejects, err := history.Digest(b.Context, b.Session.Ledger, load)
	if err != nil || rejects.Rows == 0 {
		return err
	}
	b.lines(b.paint(faint, "  "+b.causesHeading()))
	b.lines(b.causeLines(load, rejects, width)...)
	b.tolerated = nil
	return nil
}

// causesHeading gives the numbers of the messages that the causes stand for.
func (b *Brief) causesHeading() string {
	var codes []string
	for _, err := range b.tolerated {
		if code := err.In(b.Dialect()).Code; code != 0 {
			codes = append(codes, strconv.Itoa(code))
		}
	}
	if codes == nil {
		return "by cause, with the first of each:"
	}
	slices.Sort(codes)
	return "by cause, with the first of each (Msg " + strings.Join(slices.Compact(codes), ", ") + "):"
}

// lines writes to standard error what has already been masked and escaped.
func (c *Console) lines(lines ...string) {
	c.clearProgress()
	for _, line := range lines {
		fmt.Fprintln(c.Stderr, line)
	}
}

// reached leaves out the files that a load never got to.
func reached(load *ledger.Load) []ledger.File {
	return slices.DeleteFunc(slices.Clone(load.Files), func(f ledger.File) bool { return f.Status == "" })
}

func loadedBy(load *ledger.Load) (rows int64) {
	for _, file := range load.Files {
		rows += file.Loaded
	}
	return rows
}

func isSoundFile(f ledger.File) bool {
	return f.Rejected == 0 && (f.Status == ledger.Loaded || f.Status == ledger.Validated || f.Status == ledger.Skipped)
}

func isSound(load *ledger.Load) bool {
	isTroubled := func(f ledger.File) bool { return !isSoundFile(f) }
	return load.Error == "" && !slices.ContainsFunc(reached(load), isTroubled)
}

func folderOf(load *ledger.Load) string {
	var all []string
	for _, file := range reached(load) {
		all = append(all, file.Name)
	}
	return SharedFolder(all)
}

func tableOf(load *ledger.Load) string { return cmp.Or(load.Table.Object, "(query)") }

// progressOf counts the rows that got through, and says what became of them.
func progressOf(load *ledger.Load, files ...ledger.File) (rows int64, verb string) {
	for _, file := range files {
		if load.DryRun {
			rows += file.Parsed
		} else {
			rows += file.Loaded
		}
	}
	switch {
	case load.DryRun:
		return rows, "checked"
	case load.TableID == 0:
		return rows, "read"
	}
	return rows, "loaded"
}

func (c *Console) headline(load *ledger.Load, width int) string {
	files := reached(load)
	rows, verb := progressOf(load, files...)
	text := session.Count(rows, "row") + " " + verb
	if rejected := load.Rejected(); rejected > 0 {
		text += ", " + humanize.Comma(rejected) + " rejected"
	}
	if load.Error != "" {
		text = "failed; " + text
	}
	table, id := c.inLine(tableOf(load))+":", fmt.Sprintf("(load %d)", load.ID)
	from := session.Count(int64(len(files)), "file")
	if len(files) == 1 {
		text += remarkOn(load, files[0], "; ")
		room := width - ruler.StringWidth(table+" "+text+", from  "+id)
		from = keepEnd(c.inLine(strings.TrimPrefix(files[0].Name, folderOf(load))), max(room, narrowestCell))
	}
	style := green
	if load.Error != "" {
		style = red
	} else if !isSound(load) {
		style = yellow
	}
	return c.paint(style, table) + " " + text + ", from " + from + " " + c.paint(faint, id)
}

// remarkOn says, after a lead, what a file's counts do not.
func remarkOn(load *ledger.Load, f ledger.File, lead string) string {
	switch {
	case f.Status == ledger.Skipped:
		return lead + "skipped, as loaded before"
	case f.WasPassedOver():
		return lead + "not found"
	case f.Status == ledger.RolledBack:
		return lead + "rolled back"
	case f.Status == ledger.Failed && load.Error == "" && f.Skipped() > 0:
		return lead + "file given up"
	}
	return ""
}

// WorstFirst keeps at most so many things, in their order, and the sound ones only where there is room.
func WorstFirst[T any](all []T, most int, isSound func(T) bool) (kept []T) {
	room := most
	for _, one := range all {
		if !isSound(one) {
			room--
		}
	}
	for _, one := range all {
		if isSound(one) && room <= 0 || len(kept) == most {
			continue
		}
		if isSound(one) {
			room--
		}
		kept = append(kept, one)
	}
	return kept
}

func (c *Console) fileLines(load *ledger.Load, files []ledger.File, width int) []string {
	folder, shown := folderOf(load), WorstFirst(files, loadFilesShown, isSoundFile)
	rejectedElsewhere := load.Rejected()
	var cells [][]string
	for _, file := range shown {
		rows, verb := progressOf(load, file)
		row := []string{strings.TrimPrefix(file.Name, folder), humanize.Comma(rows) + " " + verb, ""}
		if file.Rejected > 0 {
			row[2] = humanize.Comma(file.Rejected) + " rejected"
		}
		cells = append(cells, append(row, remarkOn(load, file, "")))
		rejectedElsewhere -= file.Rejected
	}
	lines := c.grid([]column{names, numbers, numbers, words}, cells, "  ", width)
	if others := int64(len(files) - len(shown)); others > 0 {
		lines = append(lines, fmt.Sprintf("  and %s with %s, in copyinto.loads",
			session.Count(others, "other file"), session.Count(rejectedElsewhere, "reject")))
	}
	return lines
}

// causeColumns lay out a cause's count, its column, and its first message with that one's place.
var causeColumns = []column{numbers, {cut: keepStart}, messages, names}

func (c *Console) causeLines(load *ledger.Load, rejects *digest.Digest, width int) []string {
	causes, folder, isOneFile := rejects.Causes(), folderOf(load), len(reached(load)) == 1
	var cells [][]string
	for _, cause := range causes[:min(len(causes), causesShown)] {
		first := cause.Examples[0]
		place := placeOf(first.Sample, folder, isOneFile)
		cells = append(cells, []string{humanize.Comma(cause.Rows), cause.Column, first.Message, place})
	}
	lines := c.grid(causeColumns, cells, "    ", width)
	if others := int64(len(causes) - causesShown); others > 0 {
		lines = append(lines, "    and "+session.Count(others, "rarer cause"))
	}
	return lines
}

func placeOf(s digest.Sample, folder string, isOneFile bool) string {
	switch {
	case s.Line == 0:
		return ""
	case isOneFile:
		return "line " + strconv.FormatInt(s.Line, 10)
	}
	return strings.TrimPrefix(s.File, folder) + ":" + strconv.FormatInt(s.Line, 10)
}

// StatusOf is a load's status as a whole.
func StatusOf(load *ledger.Load) string {
	has := func(status ledger.Status) bool {
		return slices.ContainsFunc(load.Files, func(f ledger.File) bool { return f.Status == status })
	}
	switch {
	case load.Ended.IsZero():
		return string(ledger.Unfinished)
	case load.Error != "":
		return string(ledger.Failed)
	case load.DryRun:
		return string(ledger.Validated)
	case has(ledger.RolledBack) && loadedBy(load) == 0:
		return string(ledger.RolledBack)
	case !isSound(load) && loadedBy(load) == 0:
		return string(ledger.Failed)
	case !isSound(load):
		return string(ledger.PartiallyLoaded)
	case !has(ledger.Loaded):
		return string(ledger.Skipped)
	}
	return string(ledger.Loaded)
}

// overview is the table that ends a run of several loads. It reads them again, since a rollback may have undone some.
func (b *Brief) overview() {
	loads, err := b.Session.Ledger.Loads(ledger.Filter{FirstID: slices.Min(slices.Collect(maps.Keys(b.hazards)))})
	if err != nil {
		b.Failure(diag.From(err))
		return
	}
	loads = slices.DeleteFunc(loads, func(load *ledger.Load) bool {
		_, isOurs := b.hazards[load.ID]
		return !isOurs
	})
	cells := [][]string{{"load", "table", "loaded", "rejected", "hazards", "status"}}
	isDull := func(load *ledger.Load) bool { return isSound(load) && b.hazards[load.ID] == 0 }
	shown := WorstFirst(loads, loadsShown, isDull)
	for _, load := range shown {
		cells = append(cells, []string{
			strconv.FormatInt(load.ID, 10), tableOf(load), humanize.Comma(loadedBy(load)),
			humanize.Comma(load.Rejected()), humanize.Comma(b.hazards[load.ID]), StatusOf(load),
		})
	}
	if others := int64(len(loads) - len(shown)); others > 0 {
		var loaded, rejected, hazards int64
		for _, load := range loads {
			loaded, rejected, hazards = loaded+loadedBy(load), rejected+load.Rejected(), hazards+b.hazards[load.ID]
		}
		cells = append(cells, []string{
			"", "all " + session.Count(int64(len(loads)), "load"), humanize.Comma(loaded), humanize.Comma(rejected),
			humanize.Comma(hazards), session.Count(others, "load") + " not shown",
		})
	}
	columns := []column{numbers, {cut: keepStart}, numbers, numbers, numbers, words}
	lines := b.grid(columns, cells, "", widthOr(b.Width))
	b.lines("", b.paint(faint, lines[0]))
	b.lines(lines[1:]...)
}

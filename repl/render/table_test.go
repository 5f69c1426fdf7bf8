package render

import (
	"bufio"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

func TestTableOnATerminal(t *testing.T) {
	set := types.Of(dialect.Snowflake)
	columns := []rows.Column{{Name: "id", Type: set.Int}, {Name: "note", Type: set.Text}}
	data := [][]value.Value{
		{value.OfInt(1234567890), value.OfText("東京都の倉庫から出荷")},
		{value.OfInt(2), value.OfText("")},
		{value.OfInt(3), value.Null},
	}
	for width, want := range map[int]string{
		28: `+------------+-------------+
| id         | note        |
+------------+-------------+
| 1234567890 | 東京都の倉… |
|          2 |             |
+------------+-------------+
`,
		20: `-[ row 1 ]-
id   | 1234567890
note | 東京都の倉庫から出荷
-[ row 2 ]-
id   | 2
note | ` + "\n",
	} {
		var text strings.Builder
		out := bufio.NewWriter(&text)
		style := Style{Width: func() int { return width }, MaxRows: 2}
		count, err := style.Show(out, columns, rows.Slice(data), value.Settings{})
		if err != nil || out.Flush() != nil || count != 3 {
			t.Fatal(count, err)
		}
		want += "3 rows, 1 not shown; .maxrows 0 shows them all\n"
		if text.String() != want {
			t.Errorf("in %d columns got\n%swant\n%s", width, &text, want)
		}
	}
}

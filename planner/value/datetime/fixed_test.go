package datetime

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFixedStartChangesNoReading(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("YYYY,YY,MM,MO,DD,HH24,HH12,MI,SS,FF3,AM,MON,/,/,-,:,:, ,.,T,0", ","))
	rapid.Check(t, func(t *rapid.T) {
		model := SnowflakeModel(strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "format"), ""))
		plain := Model{elements: model.elements, century: model.century}
		written := model.Append(nil, &Moment{Year: 2031, Month: 11, Day: 5, Hour: 23, Minute: 7, Second: 40, Nano: 5e8})
		for at := range written {
			for _, changed := range []string{string(written[at]), "", "9", " ", "t", "00"} {
				text := string(written[:at]) + changed + string(written[at+1:])
				var got, want Moment
				if ok := model.Parse(text, &got); ok != plain.Parse(text, &want) || ok && got != want {
					t.Fatalf("%q: got %v %v, want %v", text, ok, got, want)
				}
			}
		}
	})
}

package datetime_test

import (
	"strings"
	"testing"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
)

var sample = datetime.Moment{
	Year:   2007,
	Month:  5,
	Day:    8,
	Hour:   13,
	Minute: 5,
	Second: 9,
	Nano:   123e6,
	Offset: -330,
	Zoned:  true,
}

func TestModelsWrite(t *testing.T) {
	for want, model := range map[string]*datetime.Model{
		"Tue, 08 May 07 01:05 PM":       datetime.SnowflakeModel("DY, DD MON YY HH12:MI AM"),
		"2007-05-08T13:05:09.12 -0530":  datetime.SnowflakeModel(`yyyy-mm-dd"T"hh24:mi:ss.ff2 tzhtzm`),
		"Tuesday, May 8 at 1:05 -05:30": datetime.DotNetModel("dddd, MMMM d 'at' h:mm zzz"),
		"20070508 d 1230":               datetime.DotNetModel(`yyyyMMdd \d ffff`),
	} {
		if got := string(model.Append(nil, &sample)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStylesWriteAndReadBack(t *testing.T) {
	for style, want := range map[int]string{
		0:   "May  8 2007  1:05PM",
		1:   "05/08/07",
		102: "2007.05.08",
		103: "08/05/2007",
		104: "08.05.2007",
		5:   "08-05-07",
		106: "08 May 2007",
		107: "May 08, 2007",
		108: "13:05:09",
		109: "May  8 2007  1:05:09:123PM",
		110: "05-08-2007",
		11:  "07/05/08",
		112: "20070508",
		113: "08 May 2007 13:05:09:123",
		114: "13:05:09:123",
		120: "2007-05-08 13:05:09",
		121: "2007-05-08 13:05:09.123",
		22:  "05/08/07  1:05:09 PM",
		23:  "2007-05-08",
		126: "2007-05-08T13:05:09.123",
	} {
		model, _ := datetime.StyleModel(style, value.Timestamp, 3, true)
		order, _ := datetime.StyleOrder(style)
		var back datetime.Moment
		if got := string(model.Append(nil, &sample)); got != want {
			t.Errorf("style %d: got %q, want %q", style, got, want)
		}
		if !(datetime.TSQL{Order: order, Legacy: true}).Parse(want, &back) || string(model.Append(nil, &back)) != want {
			t.Errorf("style %d: %q reads back as %v", style, want, back)
		}
	}
}

func FuzzModels(f *testing.F) {
	f.Add(`YYYY-MM-DD"T"HH24:MI:SS.FF3 TZH:TZM`, "2024-01-31T10:00:00.5 +02:00")
	f.Add(`dddd, MMM d 'at' h\:mm tt`, "Tuesday, May 8 at 1:05 PM")
	f.Fuzz(func(t *testing.T, format, text string) {
		for _, model := range []*datetime.Model{datetime.SnowflakeModel(format), datetime.DotNetModel(format)} {
			var m datetime.Moment
			if !model.Parse(text, &m) || !m.Exists() {
				continue
			}
			model.Append(nil, &m)
			m.Zoned = true
			stored := value.OfText(string(m.Append(nil, value.TimestampTZ)))
			if back := datetime.Read(value.TimestampTZ, stored, nil); back != m {
				t.Errorf("%v is stored as %v", m, back)
			}
		}
	})
}

func TestLongYearsAreStoredAndShown(t *testing.T) {
	far := datetime.Moment{Year: 53872825, Month: 6, Day: 17, Hour: 22, Minute: 13, Second: 20}
	stored := string(far.Append(nil, value.Timestamp))
	if back := datetime.Read(value.Timestamp, value.OfText(stored), nil); back != far {
		t.Errorf("%q reads back as %v", stored, back)
	}
	spelling := datetime.Spelling{Separator: 'T', Fraction: 1}
	if got := string(spelling.Append(nil, value.Timestamp, stored)); got != "53872825-06-17T22:13:20.0" {
		t.Errorf("got %q", got)
	}
}

func TestZoneNames(t *testing.T) {
	for name, want := range map[string]string{
		"GMT": "GMT", "GMT Standard Time": "", "utc": "UTC", "Asia/Tokyo": "Asia/Tokyo", "Pacific": "", "Local": "",
	} {
		if zone, ok := datetime.Zone(name); ok != (want != "") || ok && zone.String() != want {
			t.Errorf("%s: got %v, want %q", name, zone, want)
		}
	}
}

func TestEveryWindowsZoneLoads(t *testing.T) {
	const inCLDR = 139
	loaded := 0
	for name := range datetime.WindowsZones() {
		if _, ok := datetime.WindowsZone(strings.ToUpper(name)); !ok {
			t.Errorf("%s does not load", name)
		}
		loaded++
	}
	if loaded != inCLDR {
		t.Errorf("got %d zones, want %d", loaded, inCLDR)
	}
}

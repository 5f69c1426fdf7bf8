package sniff

import (
	"regexp"
	"strings"
	"sync"
)

var (
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([ T]*)\d{1,2}:\d\d(:\d\d)?([.,]\d+)?( ?[AP]M)?( ?[+-]\d\d:?(?:\d\d)?| ?Z| UTC)?$`)
	})
	partPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|\pL+`) })
)

// Models lists the format models, such as DD.MM.YYYY, that a date, time or timestamp could be written in.
// It goes by shape alone: the caller tries them on the values.
func Models(text string) []string {
	text, clock := cutClock(strings.TrimSpace(text))
	if text == "" && clock != "" {
		return []string{clock}
	}
	var models []string
	for _, elements := range dateElements(partPattern().FindAllString(text, -1)) {
		date := partPattern().ReplaceAllStringFunc(text, func(string) (element string) {
			element, elements = elements[0], elements[1:]
			return element
		})
		models = append(models, date+clock)
	}
	return models
}

// cutClock splits off a time of day, and gives its model.
func cutClock(text string) (date, model string) {
	m := clockPattern().FindStringSubmatch(text)
	if m == nil {
		return text, ""
	}
	gap, seconds, fraction, meridiem, zone := m[1], m[2], m[3], m[4], m[5]
	model = strings.ReplaceAll(gap, "T", `"T"`) + "HH24:MI"
	if seconds != "" {
		model += ":SS"
	}
	if fraction != "" {
		model += fraction[:1] + "FF"
	}
	if meridiem != "" {
		model = strings.Replace(model, "HH24", "HH12", 1) + meridiem[:len(meridiem)-2] + "AM"
	}
	offset := strings.TrimLeft(zone, " ")
	model += zone[:len(zone)-len(offset)]
	switch {
	case offset == "":
	case !strings.ContainsAny(offset, "+-"):
		model += `"` + offset + `"`
	default:
		model += map[int]string{3: "TZH", 5: "TZHTZM", 6: "TZH:TZM"}[len(offset)]
	}
	return text[:len(text)-len(m[0])], model
}

// dateElements lists the readings of a date's runs of digits and letters.
func dateElements(parts []string) [][]string {
	var shape []string
	for _, part := range parts {
		switch {
		case part[0] > '9':
			shape = append(shape, "name")
		case len(part) <= 2:
			shape = append(shape, "n")
		default:
			shape = append(shape, strings.Repeat("n", len(part)))
		}
	}
	readings := map[string]string{
		"nnnn n n":       "YYYY MM DD|YYYY DD MM",
		"n n nnnn":       "DD MM YYYY|MM DD YYYY",
		"n n n":          "DD MM YY|MM DD YY|YY MM DD",
		"n name nnnn":    "DD MON YYYY",
		"n name n":       "DD MON YY",
		"name n nnnn":    "MON DD YYYY",
		"nnnn name n":    "YYYY MON DD",
		"nnnnnnnn":       "YYYYMMDD|DDMMYYYY|MMDDYYYY",
		"nnnnnnnnnnnnnn": "YYYYMMDDHH24MISS",
	}[strings.Join(shape, " ")]
	var all [][]string
	for reading := range strings.SplitSeq(readings, "|") {
		if reading != "" {
			all = append(all, strings.Fields(reading))
		}
	}
	return all
}

// Order is the order of a model's day, month and year, such as "dmy"; "" when it lacks one of them.
func Order(model string) string {
	order := ""
	for _, r := range strings.ToLower(model) {
		if strings.ContainsRune("dmy", r) && !strings.ContainsRune(order, r) {
			order += string(r)
		}
	}
	if len(order) < 3 {
		return ""
	}
	return order
}

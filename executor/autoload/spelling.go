package autoload

import (
	"slices"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/infer"
)

// The conventions for numbers. Those for dates are their orders, such as "dmy".
const (
	decimalPoint = "."
	decimalComma = ","
)

// spelling is one way in which a column's numbers or dates may be written.
type spelling struct {
	// convention is what the columns of one file can be expected to share.
	convention string
	rules      convert.Rules
	// model is set for a date format that the user gave.
	model string
}

func (s spelling) isDate() bool { return s.convention != decimalPoint && s.convention != decimalComma }

// isPlain reports whether numbers have a decimal point and no separators, and dates the year first.
func (s spelling) isPlain() bool { return s.convention == decimalPoint && s.rules.Thousands == "" }

// order is the order of day and month, or "".
func (s spelling) order() string {
	if s.isDate() {
		return s.convention
	}
	return ""
}

func (s spelling) settings(base value.Settings) value.Settings {
	base.DateOrder, base.DateFormat, base.TimestampFormat = s.order(), s.model, s.model
	return base
}

// plainRules read nothing that could mean two things.
var plainRules = convert.Rules{
	Exponents: true, NonFinite: true, RoundSeconds: true, Dates: convert.TSQLDates, YearFirst: true,
}

// spellings lists the candidates that the request leaves open, the plainest first.
func (r *Request) spellings(habits convert.Spreadsheet) []spelling {
	var all []spelling
	for _, convention := range []string{decimalPoint, decimalComma} {
		if r.Decimal != "" && r.Decimal != convention {
			continue
		}
		otherMark := map[string]string{decimalPoint: ",", decimalComma: "."}[convention]
		for _, thousands := range []string{"", otherMark, " ", "\u00a0", "\u202f", "'", "’"} {
			rules := plainRules
			rules.DecimalComma, rules.Thousands, rules.Spreadsheet = convention == decimalComma, thousands, habits
			all = append(all, spelling{convention: convention, rules: rules})
		}
	}
	orders := []string{"mdy", "dmy", "ymd"}
	if r.DateFormat == SerialDates {
		return all
	} else if r.DateFormat != "" {
		orders = []string{sniff.Order(r.DateFormat)}
	}
	rules := plainRules
	rules.YearFirst = false
	if len(r.DateFormat) > len("dmy") {
		all = append(all, spelling{orders[0], rules, r.DateFormat})
	}
	for _, order := range orders {
		all = append(all, spelling{convention: order, rules: rules})
	}
	return all
}

// reading is what a spelling makes of a column's texts.
type reading struct {
	spelling
	value.Type
	// values holds NULL for each of the failures.
	values   []value.Value
	failures int
}

// read converts texts to the declared type or, given none, to the narrowest that alters nothing.
func (s spelling) read(texts []string, declared *value.Type, base value.Settings) (reading, error) {
	r, settings := reading{spelling: s}, s.settings(base)
	if declared != nil {
		r.Type = *declared
	} else {
		column := infer.New(settings, s.rules)
		for _, text := range texts {
			column.Observe(text)
		}
		r.Type = column.Type()
	}
	if r.Kind == value.Text {
		r.failures = len(texts)
		return r, nil
	}
	misread := func(text string, outcome convert.Outcome) bool {
		// 1,234 in a column of whole numbers is not one and a bit.
		if outcome.Flags&convert.Rounded != 0 && s.rules.DecimalComma && r.Scale == 0 {
			return true
		}
		return s.isDate() && s.model == "" && !sniff.SuitsOrder(text, s.convention)
	}
	trial := sniff.Trial{Type: r.Type, Settings: settings, Rules: s.rules, Misread: misread}
	var err error
	r.values, r.failures, err = trial.Run(texts)
	return r, err
}

// bestReadings returns those that fail least, without two that give the same values. More than one is an ambiguity.
func (j *job) bestReadings(texts []string, declared *value.Type) ([]reading, error) {
	var best []reading
	joined := strings.Join(texts, "\n")
	habits := sniff.Habits(texts)
	habits.Accounting = habits.Accounting && (declared != nil || habits.Currency != "" || suggestAmounts(texts))
	habits.SerialDates = j.DateFormat == SerialDates && declared != nil
	for i, s := range j.spellings(habits) {
		if i > 0 && !s.couldMatter(joined, best[0]) {
			continue
		}
		r, err := s.read(texts, declared, j.s.Scope.Settings)
		switch {
		case err != nil:
			return nil, err
		case i == 0 || r.failures < best[0].failures:
			best = []reading{r}
		case r.failures == best[0].failures && r.failures < len(texts) &&
			!slices.ContainsFunc(best, func(other reading) bool { return slices.Equal(other.values, r.values) }):
			best = append(best, r)
		}
	}
	return best, nil
}

// suggestAmounts tells amounts from codes such as (1) and 12-, and from a column of pairs such as (1,2).
func suggestAmounts(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsAny(text, ".,−") }) &&
		slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(text, "(") })
}

// couldMatter spares the work of a spelling that can neither beat the best so far nor disagree with it.
func (s spelling) couldMatter(joined string, best reading) bool {
	if s.isDate() {
		return !best.Kind.IsNumber() && (best.failures > 0 || best.isDate()) || s.model != ""
	}
	hasMarks := strings.Contains(joined, s.rules.Thousands) && strings.ContainsAny(joined, ",."+s.rules.Thousands)
	return hasMarks && !best.Kind.IsTemporal()
}

package sniff

import (
	"slices"
	"strings"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Trial is one way of reading a column, such as under a date model or an order, to be tried on its texts.
type Trial struct {
	Type     value.Type
	Settings value.Settings
	Rules    convert.Rules
	// Misread picks out the texts that convert, but not to what they mean.
	Misread func(text string, outcome convert.Outcome) bool
}

// Run gives a value for each text, with NULL for each of the failures.
func (t Trial) Run(texts []string) (values []value.Value, failures int, err error) {
	parser, err := convert.NewParser(t.Type, t.Settings, t.Rules)
	if err != nil {
		return nil, len(texts), err
	}
	for _, text := range texts {
		var scratch []byte // a value may alias it
		v, outcome := parser.Parse(text, &scratch)
		if outcome.Fault != fault.None || t.Misread(text, outcome) {
			v = value.Null
			failures++
		}
		values = append(values, v)
	}
	return values, failures, nil
}

// ModelsOfAny lists, once each, the models that any of the texts could be written in.
func ModelsOfAny(texts []string) []string {
	var models []string
	for _, text := range texts {
		for _, model := range Models(text) {
			if !slices.Contains(models, model) {
				models = append(models, model)
			}
		}
	}
	return models
}

// SuitsOrder rules out the orders that nobody writes: dotted dates have the day first, and a leading year needs none.
func SuitsOrder(text, order string) bool {
	models := Models(text)
	switch {
	case len(models) < 2 || strings.HasPrefix(models[0], "YYYY"):
		return true
	case strings.HasPrefix(models[0], "DD."):
		return order == "dmy"
	}
	return slices.ContainsFunc(models, func(model string) bool { return Order(model) == order })
}

// ModelInOrder gives the model that a text has in an order, or in any when that is "". It is "" for an ISO date.
func ModelInOrder(text, order string) string {
	for _, model := range Models(text) {
		own := Order(model)
		if !strings.HasPrefix(model, "YYYY-MM") && own != "ydm" && (order == "" || own == order) {
			return model
		}
	}
	return ""
}

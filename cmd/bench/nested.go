package main

import (
	"fmt"
	"math/rand/v2"
)

// The fields are in the text form from which DuckDB casts to its structs and lists.
var (
	customer = column{
		snowflake: "VARIANT",
		duckdb:    "STRUCT(name VARCHAR, address STRUCT(city VARCHAR, zip INTEGER), since DATE)",
		field: func(out []byte, r *rand.Rand) []byte {
			return fmt.Appendf(out, `"{name: customer %d, address: {city: %s, zip: %d}, since: %s}"`,
				r.IntN(100_000), word.field(nil, r), r.IntN(100_000), date.field(nil, r))
		},
	}
	orderLines = listOf("STRUCT(sku VARCHAR, quantity INTEGER, price DECIMAL(12,2), weight DOUBLE)", 1, 4,
		func(out []byte, r *rand.Rand) []byte {
			return fmt.Appendf(out, "{sku: sku-%d, quantity: %d, price: %s, weight: %s}",
				r.IntN(5000), r.IntN(20), price.field(nil, r), float.field(nil, r))
		})
	tags = listOf(word.duckdb, 0, 2, word.field)

	nestedParquet = shape{
		name: "nested Parquet", rows: 800_000, columns: repeated(1, customer, orderLines, tags), packing: parquet,
	}
)

// listOf is a column of lists that have from least to most items.
func listOf(itemType string, least, most int, item func([]byte, *rand.Rand) []byte) column {
	return column{snowflake: "ARRAY", duckdb: itemType + "[]", field: func(out []byte, r *rand.Rand) []byte {
		out = append(out, `"[`...)
		for i := range least + r.IntN(most-least+1) {
			if i > 0 {
				out = append(out, ',')
			}
			out = item(out, r)
		}
		return append(out, `]"`...)
	}}
}

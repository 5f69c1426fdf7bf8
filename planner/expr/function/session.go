package function

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/types"
)

func clocks() []entry {
	date := func(c *call) value.Type { return c.types.Date }
	clock := func(c *call) value.Type { return c.types.Time }
	instant := func(c *call) value.Type { return c.types.Instant }
	timestamp := func(c *call) value.Type { return c.types.Timestamp }
	legacy := func(*call) value.Type { return types.DateTime }
	return []entry{
		{names: "CURRENT_DATE", in: all, bare: true, inCopy: true, bind: now(date, nil)},
		{
			names:  "CURRENT_TIME LOCALTIME",
			in:     snowflake,
			bare:   true,
			arity:  between(0, 1),
			inCopy: true,
			bind:   now(clock, nil),
		},
		{
			names:  "CURRENT_TIMESTAMP LOCALTIMESTAMP",
			in:     snowflake,
			bare:   true,
			arity:  between(0, 1),
			inCopy: true,
			bind:   now(instant, nil),
		},
		{names: "GETDATE SYSTIMESTAMP", in: snowflake, inCopy: true, bind: now(instant, nil)},
		{names: "SYSDATE", in: snowflake, inCopy: true, bind: now(timestamp, time.UTC)},
		{names: "CURRENT_TIMESTAMP", in: tsql, bare: true, bind: now(legacy, nil)},
		{names: "GETDATE", in: tsql, bind: now(legacy, nil)},
		{names: "GETUTCDATE", in: tsql, bind: now(legacy, time.UTC)},
		{names: "SYSDATETIME", in: tsql, bind: now(timestamp, nil)},
		{names: "SYSUTCDATETIME", in: tsql, bind: now(timestamp, time.UTC)},
		{names: "SYSDATETIMEOFFSET", in: tsql, bind: now(instant, nil)},
	}
}

// now binds the statement's start in a zone, or with nil, in the session's.
func now(result resultFunc, zone *time.Location) binder {
	return ofStatement(func(c *call) (*Bound, error) {
		t, in := result(c), zone
		if in == nil {
			in = c.env.Settings.Location()
		}
		if scale, ok := c.constantInt(0); ok {
			t.Scale = int(min(max(scale, 0), datetime.NanoDigits))
		}
		tick := time.Millisecond
		if c.isTSQL() {
			tick = 1
		}
		return c.bound("i", t, func([]value.Value) (value.Value, error) {
			return c.store(t, datetime.Of(c.env.Start().Truncate(tick).In(in)))
		}), nil
	})
}

// sessionFacts lists the functions that Env.Facts answers. Those with no answer give their default, mostly NULL.
func sessionFacts() []entry {
	name := func(c *call) value.Type { return types.NVarchar(c.dialect, 128) }
	whole := func(c *call) value.Type { return types.Decimal(c.dialect, types.MaxPrecision, 0) }
	big := func(c *call) value.Type { return c.types.BigInt }
	bits := func(c *call) value.Type { return types.Varying(c.types.Binary, 4000) }
	database := func(c *call) string { return c.env.Database }
	schema := func(c *call) string { return c.env.Schema }
	always := func(text string) func(*call) string { return func(*call) string { return text } }
	return []entry{
		{names: "CURRENT_DATABASE", in: snowflake, bind: fact("", textResult, database)},
		{names: "CURRENT_SCHEMA", in: snowflake, bind: fact("", textResult, schema)},
		{names: "CURRENT_USER", in: snowflake, bare: true, bind: fact("", textResult, always("COPYINTO"))},
		{names: "CURRENT_ROLE", in: snowflake, bind: fact("", textResult, always("ACCOUNTADMIN"))},
		{
			names: "CURRENT_ACCOUNT CURRENT_ACCOUNT_NAME CURRENT_REGION",
			in:    snowflake,
			bind:  fact("", textResult, always("LOCAL")),
		},
		{names: "CURRENT_CLIENT", in: snowflake, bind: fact("", textResult, always("copyinto"))},
		// Clients read it as three numbers.
		{names: "CURRENT_VERSION", in: snowflake, bind: fact("", textResult, always("9.0.0"))},
		{names: "CURRENT_SESSION", in: snowflake, bind: fact("", textResult, always("1"))},
		{names: "CURRENT_WAREHOUSE CURRENT_TRANSACTION", in: snowflake, bind: fact("", textResult, nil)},
		{names: "LAST_QUERY_ID", in: snowflake, arity: between(0, 1), bind: fact("i", textResult, nil)},
		{names: "SYSTEM$STREAM_HAS_DATA", in: snowflake, arity: exactly(1), bind: fact("t", booleanResult, nil)},
		{names: "NEXTVAL", in: all, arity: exactly(1), inCopy: true, bind: volatile(fact("t", big, nil))},
		{names: "UUID_STRING", in: snowflake, arity: between(0, 2), inCopy: true, bind: bindUUID},
		{names: "NEWID NEWSEQUENTIALID", in: tsql, bind: bindUUID},
		{names: "DB_NAME", in: tsql, arity: between(0, 1), bind: fact("i", name, database)},
		{names: "SCHEMA_NAME", in: tsql, arity: between(0, 1), bind: fact("i", name, schema)},
		{names: "CURRENT_USER SESSION_USER USER", in: tsql, bare: true, bind: fact("", name, always("dbo"))},
		{names: "USER_NAME", in: tsql, bind: fact("", name, always("dbo"))},
		{names: "SYSTEM_USER", in: tsql, bare: true, bind: fact("", name, always("sa"))},
		{names: "SUSER_NAME SUSER_SNAME ORIGINAL_LOGIN", in: tsql, bind: fact("", name, always("sa"))},
		{names: "HOST_NAME APP_NAME", in: tsql, bind: fact("", name, always("copyinto"))},
		{
			names: "ERROR_NUMBER ERROR_SEVERITY ERROR_STATE ERROR_LINE XACT_STATE",
			in:    tsql,
			bind:  fact("", countResult, nil),
		},
		{names: "ERROR_MESSAGE", in: tsql, bind: fact("", nvarcharResult(4000), nil)},
		{names: "ERROR_PROCEDURE", in: tsql, bind: fact("", name, nil)},
		{names: "ROWCOUNT_BIG", in: tsql, bind: fact("", big, nil)},
		{names: "SCOPE_IDENTITY", in: tsql, bind: fact("", whole, nil)},
		{names: "IDENT_CURRENT", in: tsql, arity: exactly(1), bind: fact("t", whole, nil)},
		{names: "OBJECT_ID", in: tsql, arity: between(1, 2), bind: fact("t", countResult, nil)},
		{names: "DB_ID SCHEMA_ID", in: tsql, arity: between(0, 1), bind: fact("t", countResult, nil)},
		{names: "COL_LENGTH", in: tsql, arity: exactly(2), bind: fact("t", countResult, nil)},
		{names: "OBJECT_NAME OBJECT_SCHEMA_NAME", in: tsql, arity: between(1, 2), bind: fact("i", name, nil)},
		{names: "SERVERPROPERTY FULLTEXTSERVICEPROPERTY", in: tsql, arity: exactly(1), bind: bindServerProperty},
		{names: "UPDATE", in: tsql, arity: exactly(1), bind: fact("t", booleanResult, nil)},
		{names: "COLUMNS_UPDATED", in: tsql, bind: fact("", bits, nil)},
		{names: "TRIGGER_NESTLEVEL", in: tsql, arity: between(0, 3), bind: fact("it", countResult, nil)},
		{names: "SESSION_CONTEXT", in: tsql, arity: exactly(1), bind: fact("t", anyValue, nil)},
		{names: "CURSOR_STATUS", in: tsql, arity: exactly(2), bind: fact("t", countResult, nil)},
		{names: "OBJECTPROPERTY", in: tsql, arity: exactly(2), bind: fact("it", countResult, nil)},
		{names: "DATABASEPROPERTYEX", in: tsql, arity: exactly(2), bind: fact("t", name, nil)},
		{names: "COLUMNPROPERTY", in: tsql, arity: exactly(3), bind: fact("it", countResult, nil)},
		{names: "TYPE_NAME", in: tsql, arity: exactly(1), bind: fact("i", name, nil)},
		{names: "TYPE_ID", in: tsql, arity: exactly(1), bind: fact("t", countResult, nil)},
		{names: "COL_NAME", in: tsql, arity: exactly(2), bind: fact("i", name, nil)},
		{names: "OBJECT_DEFINITION", in: tsql, arity: exactly(1), bind: fact("i", nvarcharResult(0), nil)},
	}
}

func anyValue(c *call) value.Type { return types.SQLVariant(c.dialect) }

func fact(signature string, result resultFunc, byDefault func(*call) string) binder {
	return ofStatement(func(c *call) (*Bound, error) {
		b := c.bound(signature, result(c), func(args []value.Value) (value.Value, error) {
			if answer, ok := c.env.Facts[c.name]; ok {
				return answer(args)
			}
			if byDefault == nil || len(args) > 0 {
				return value.Null, nil
			}
			return textOf(byDefault(c))
		})
		b.AsksSession = true
		return b.nulls(), nil
	})
}

func volatile(bind binder) binder {
	return func(c *call) (*Bound, error) {
		b, err := bind(c)
		if err == nil {
			b.Volatile = true
		}
		return b, err
	}
}

// bindUUID makes a new UUID, or from a namespace and a name, the version 5 one.
func bindUUID(c *call) (*Bound, error) {
	if len(c.args) == 1 {
		return nil, exactly(2).refuse(c)
	}
	b := c.bound("t", c.types.UUID, func(args []value.Value) (value.Value, error) {
		if len(args) == 0 && c.isTSQL() {
			return textOf(strings.ToUpper(c.env.NewID()))
		} else if len(args) == 0 {
			return textOf(strings.ToLower(c.env.NewID()))
		}
		namespace, err := uuid.Parse(args[0].Text())
		if err != nil {
			return value.Null, errArgument.New(c.name, "'"+args[0].Text()+"'", "the namespace must be a UUID")
		}
		return textOf(uuid.NewSHA1(namespace, args[1].Blob()).String())
	})
	b.Volatile = len(c.args) == 0
	return b, nil
}

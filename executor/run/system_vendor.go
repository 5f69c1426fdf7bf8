package run

import (
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// vendor is what one server's catalog has, and how it shows it.
type vendor struct {
	// databases and schemas are there from the start, in the order of their IDs.
	databases, schemas []string
	// stocked are the databases that the vendor fills with objects of its own, in upper case.
	stocked []string
	// sysViews is set where there is a schema sys, whose older views are also found in the default schema.
	sysViews bool
	// extended is set where INFORMATION_SCHEMA has more than the standard's columns, such as COMMENT.
	extended bool
	// mayLackCurrent is set where a client can log in to a schema before it makes it, and asks whether it exists.
	mayLackCurrent bool
	// temporaryType is the TABLE_TYPE of a temporary table, and schemaOwner the SCHEMA_OWNER, if
	// there is such a column.
	temporaryType, schemaOwner string
	// matchOption is that of every foreign key.
	matchOption string
	// moment is the type of a time of creation.
	moment value.Type
	// serverWide, unless nil, are the only declared kinds that belong to no database.
	serverWide []catalog.Kind
}

var vendors = dialect.Table[vendor]{
	dialect.Snowflake: {
		schemas:  []string{"PUBLIC", "INFORMATION_SCHEMA"},
		stocked:  []string{"SNOWFLAKE", "SNOWFLAKE_SAMPLE_DATA"},
		extended: true, temporaryType: "TEMPORARY TABLE", moment: types.Of(dialect.Snowflake).Instant,
		mayLackCurrent: true,
		matchOption:    "FULL",
	},
	dialect.SQLServer: tsqlVendor("master", catalog.TempDatabase, "model", "msdb"),
	dialect.Fabric:    tsqlVendor("master"),
	dialect.Synapse:   tsqlVendor("master"),
}

func tsqlVendor(databases ...string) vendor {
	return vendor{
		databases: databases, schemas: []string{"dbo", "guest", "INFORMATION_SCHEMA", "sys"}, sysViews: true,
		stocked:       []string{"MSDB"},
		temporaryType: "BASE TABLE", schemaOwner: "dbo", matchOption: "SIMPLE", moment: types.DateTime,
		serverWide: []catalog.Kind{"LOGIN", "SERVER ROLE", "CREDENTIAL"},
	}
}

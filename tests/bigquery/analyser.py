"""Ask ZetaSQL, Google's own analyser, whether a recorded statement is valid."""

from google.protobuf.empty_pb2 import Empty
from zetasql import types
from zetasql.api import CatalogBuilder, TableBuilder

from tests.bigquery.traffic import TABLE_NAME
from tests.macros.zetasql_engine import KINDS, ZetaSQL

_KINDS = KINDS | {"INT64": KINDS["INTEGER"], "FLOAT64": KINDS["FLOAT"], "BOOL": KINDS["BOOLEAN"]}


class Analyser(ZetaSQL):
    def tables_read(self, sql):
        """The parts of each name, in a script's first statement."""
        answer = self._service.extract_table_names_from_next_statement(
            parse_resume_location=types.ParseResumeLocation(input=sql), options=self._language
        )
        return [".".join(name.table_name_segment).split(".") for name in answer.table_name]

    def faults(self, request):
        """Of each statement of a query or script."""
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=self._language)
        catalog = CatalogBuilder("tests").with_builtin_functions(functions)
        for name, fields in request.tables.items():
            table = TableBuilder(".".join(name))
            for field in fields:
                table.add_column(field["name"], _KINDS[field["type"].upper()])
            catalog.add_table(table.build())
        for sql in TABLE_NAME.sub(r"`\1.\2.\3`", request.sql).split(";\n"):
            if sql.endswith(" transaction"):
                continue
            question = types.AnalyzeRequest(
                sql_statement=sql,
                options=types.AnalyzerOptions(language_options=self._language),
                simple_catalog=catalog.build(),
            )
            try:
                # The answer is left unread: the scan's tree is deeper than protobuf will parse.
                self._service.wasm_client.call_grpc_func(
                    "ZetaSqlLocalService_Analyze", question.to_proto(), Empty
                )
            except Exception as error:
                yield f"{error} in: {' '.join(sql.split())[:200]}"

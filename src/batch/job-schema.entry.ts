// The job file's JSON Schema, for editors. The build saves it as dist/jobs.schema.json.
import { JOB_FIELDS, type JobField, REFUSED, takesJson } from './job-keys.ts';

const TEMPLATE = { type: 'string', pattern: '\\{\\{ *item *\\}\\}' };

function describe({ key, kind, list, help }: JobField): object {
  const types = kind.placeholder ? ['string', 'number', 'boolean', 'null'] : ['boolean', 'null'];
  const one = kind.choices ? { enum: [...kind.choices, null] } : { type: types };
  const forms = [one, TEMPLATE, list && { type: 'array', items: one }, takesJson(key) && { type: 'object' }];
  return { description: help, anyOf: forms.filter(Boolean) };
}

function mapOf(fields: JobField[]): object {
  const properties = Object.fromEntries(fields.map((field) => [field.name, describe(field)]));
  return { type: 'object', properties: { ...properties, '<<': {} }, additionalProperties: false };
}

const fields = JOB_FIELDS.filter(({ key }) => !REFUSED[key]);

export const JOB_FILE_SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'BoldCreate job file',
  type: 'object',
  required: ['jobs'],
  properties: {
    $schema: { type: 'string' },
    defaults: { description: 'What every job starts from', ...mapOf(fields.filter(({ key }) => key !== 'name')) },
    jobs: { type: 'array', minItems: 1, items: { ...mapOf(fields), required: ['name'] } },
  },
  patternProperties: { '^x-': { description: 'A place for YAML anchors' } },
  additionalProperties: false,
};

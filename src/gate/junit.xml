<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{ suite }}" tests="{{ results | length }}" failures="{{ failures }}" errors="{{ errors }}" time="{{ '%.3f' | format(seconds) }}">
  <testsuite name="{{ suite }}" tests="{{ results | length }}" failures="{{ failures }}" errors="{{ errors }}" time="{{ '%.3f' | format(seconds) }}">
  {%- for result in results %}
    <testcase name="{{ result.name }}" classname="{{ suite }}" time="{{ '%.3f' | format(result.seconds) }}">
    {%- if result.failures %}
      {%- set tag = "error" if result.failures[-1].kind == "bad-input" else "failure" %}
      {%- set messages = result.failures | map(attribute="message") %}
      <{{ tag }} type="{{ result.failures[0].kind }}" message="{{ messages | join('; ') }}">{{ (messages | list + result.changes) | join("\n") }}</{{ tag }}>
    {%- endif %}
    {%- if result.error is not none %}
      <system-out>{{ result.subject }}: error {{ '%.4f' | format(result.error) }}
        {%- if result.blessed_error is not none %}, blessed at {{ '%.4f' | format(result.blessed_error) }}{% endif %}</system-out>
    {%- endif %}
    {%- if result.warnings %}
      <system-err>{{ result.warnings | join("\n") }}</system-err>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>

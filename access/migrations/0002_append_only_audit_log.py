from django.db import migrations

GUARD = """
CREATE FUNCTION access_refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Emptying a whole database, as tests do, needs this one way through.
    IF TG_OP = 'TRUNCATE' AND current_setting('claimbook.erasing', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'The audit log is append-only.' USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON access_auditentry
FOR EACH STATEMENT EXECUTE FUNCTION access_refuse_audit_change();
"""


class Migration(migrations.Migration):
    dependencies = [("access", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION access_refuse_audit_change CASCADE")]

from access.models import AuditEntry

PASSWORD = "harbour lantern ninety"


def with_password(user):
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(client, name, password=PASSWORD):
    return client.post("/sign-in/", {"login": name, "password": password})


def is_signed_in(client):
    return client.get("/notices/").status_code == 200


def logged():
    return list(AuditEntry.objects.order_by("position").values_list("action", flat=True))

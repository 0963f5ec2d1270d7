from celery import shared_task
from django.contrib.auth.models import Group


@shared_task
def leave_a_mark(number):
    """Lets a test see that a worker ran, and on which database."""
    Group.objects.create(name=f"mark {number}")

"""Dates as people read them, in the active time zone."""

from datetime import date, datetime, time

from django.utils import timezone


def local_date(value: date) -> date:
    return timezone.localdate(value) if isinstance(value, datetime) else value


def start_of(local_day: date) -> datetime:
    return timezone.make_aware(datetime.combine(local_day, time()))


def day(value: date | None) -> str:
    """12 Feb 2026"""
    if not value:
        return ""
    local = local_date(value)
    return f"{local.day} {local:%b} {local.year}"


def short_day(value: date | None, today: date | None = None) -> str:
    """12 Feb, with the year unless it is this one."""
    return day(value).removesuffix(f" {(today or timezone.localdate()).year}")


def moment(value: datetime | None) -> str:
    """12 Feb 2026, 14:05"""
    return f"{day(value)}, {timezone.localtime(value):%H:%M}" if value else ""


def relative(value: date | None, today: date | None = None) -> str:
    """In calendar days from today: "yesterday", "in 41 days", "5 months ago"."""
    if not value:
        return ""
    days = (local_date(value) - local_date(today or timezone.now())).days
    if abs(days) <= 1:
        return ("yesterday", "today", "tomorrow")[days + 1]
    if abs(days) <= 90:
        span = f"{abs(days)} days"
    elif abs(days) < 730:
        span = f"{round(abs(days) / 30.44)} months"
    else:
        span = f"{round(abs(days) / 365.25)} years"
    return f"in {span}" if days > 0 else f"{span} ago"


def ago(value: datetime | None, now: datetime | None = None) -> str:
    """As `relative`, but to the minute within the last day: "just now", "5 min ago", "3 h ago"."""
    if not value:
        return ""
    now = now or timezone.now()
    minutes = int((now - value).total_seconds() / 60)
    if not 0 <= minutes < 24 * 60:
        return relative(value, now)
    if minutes >= 60:
        return f"{minutes // 60} h ago"
    return f"{minutes} min ago" if minutes else "just now"

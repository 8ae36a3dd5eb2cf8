from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default_site = "wunderland_site.admin.AdminSite"

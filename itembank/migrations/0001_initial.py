import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        migrations.swappable_dependency(settings.OAUTH2_PROVIDER_APPLICATION_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Bank',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.SlugField(max_length=100, unique=True)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('changed_thresholds', models.JSONField(blank=True, default=dict)),
                ('has_rasch_scale', models.BooleanField(default=False)),
                ('requires_second_factor', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['code'],
            },
        ),
        migrations.CreateModel(
            name='Blueprint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('rows', models.JSONField(default=list)),
                ('changed_at', models.DateTimeField(auto_now=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='blueprints', to='itembank.bank')),
            ],
            options={
                'ordering': ['code'],
            },
        ),
        migrations.CreateModel(
            name='Candidate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('attributes', models.JSONField(blank=True, default=dict)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='candidates', to='itembank.bank')),
            ],
        ),
        migrations.CreateModel(
            name='ContentCode',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tree', models.CharField(default='content', max_length=100)),
                ('code', models.CharField(max_length=100)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='content_codes', to='itembank.bank')),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='itembank.contentcode')),
            ],
            options={
                'ordering': ['tree', 'code'],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('count', models.PositiveIntegerField()),
                ('due', models.DateField()),
                ('instructions', models.TextField(blank=True)),
                ('is_open', models.BooleanField(default=True, verbose_name='open')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('writer', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='itembank.bank')),
                ('content', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='itembank.contentcode')),
            ],
        ),
        migrations.CreateModel(
            name='Exam',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.SlugField(max_length=100, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='exams', to='itembank.bank')),
            ],
            options={
                'ordering': ['code'],
            },
        ),
        migrations.CreateModel(
            name='ExamRules',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('rules', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('exam', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rule_versions', to='itembank.exam')),
            ],
            options={
                'verbose_name_plural': 'exam rules',
            },
        ),
        migrations.CreateModel(
            name='Form',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('frozen_at', models.DateTimeField(blank=True, null=True)),
                ('content_hash', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('blueprint_checks', models.JSONField(blank=True, default=list)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='forms', to='itembank.bank')),
                ('blueprint', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='forms', to='itembank.blueprint')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Administration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('held_on', models.DateField(default=django.utils.timezone.localdate)),
                ('is_adaptive', models.BooleanField(default=False)),
                ('is_trial', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='administrations', to='itembank.bank')),
                ('exam', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='administrations', to='itembank.exam')),
                ('form', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='administrations', to='itembank.form')),
            ],
            options={
                'ordering': ['held_on', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='FormOpening',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rules', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('administration', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.administration')),
                ('form', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='openings', to='itembank.form')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('email', models.EmailField(max_length=254)),
                ('roles', models.JSONField()),
                ('token_hash', models.CharField(max_length=64, unique=True)),
                ('was_emailed', models.BooleanField(default=False)),
                ('expires_at', models.DateTimeField()),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='itembank.bank')),
                ('invited_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('review', 'In review'), ('approved', 'Approved'), ('pretest', 'Pretest'), ('operational', 'Operational'), ('resting', 'Resting'), ('retired', 'Retired')], default='draft', max_length=20)),
                ('attributes', models.JSONField(blank=True, default=dict)),
                ('blocked_reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='items', to='itembank.bank')),
                ('content', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='items', to='itembank.contentcode')),
                ('enemies', models.ManyToManyField(blank=True, to='itembank.item')),
                ('other_codes', models.ManyToManyField(blank=True, related_name='classified_items', to='itembank.contentcode')),
                ('owner', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('variant_of', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='variants', to='itembank.item')),
            ],
        ),
        migrations.CreateModel(
            name='AssignedItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='itembank.assignment')),
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='assigned', to='itembank.item')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Media',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=30)),
                ('content_type', models.CharField(max_length=30)),
                ('size', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='media', to='itembank.bank')),
            ],
            options={
                'verbose_name': 'image',
            },
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('writer', 'Writer'), ('reviewer', 'Reviewer'), ('test_developer', 'Test developer'), ('psychometrician', 'Psychometrician'), ('manager', 'Manager'), ('auditor', 'Auditor')], max_length=20)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to='itembank.bank')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('url', models.CharField(blank=True, max_length=300)),
                ('is_read', models.BooleanField(default=False, verbose_name='read')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='notices', to='itembank.bank')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notices', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ParameterVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=10)),
                ('values', models.JSONField()),
                ('errors', models.JSONField(blank=True, default=dict)),
                ('correlations', models.JSONField(blank=True, default=dict)),
                ('responses', models.PositiveIntegerField(blank=True, null=True)),
                ('status', models.CharField(choices=[('proposed', 'Proposed'), ('current', 'Current'), ('superseded', 'Superseded'), ('held-back', 'Held back'), ('observed', 'Observed')], default='proposed', max_length=20)),
                ('note', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('inherited_from', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.parameterversion')),
            ],
        ),
        migrations.CreateModel(
            name='Pool',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('frozen_at', models.DateTimeField(blank=True, null=True)),
                ('content_hash', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('is_active', models.BooleanField(default=False)),
                ('exam', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='pools', to='itembank.exam')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='administration',
            name='pool',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='administrations', to='itembank.pool'),
        ),
        migrations.CreateModel(
            name='PoolCatalogue',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('records', models.JSONField()),
                ('enemies', models.JSONField()),
                ('pool', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='catalogue', to='itembank.pool')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('open', 'In review'), ('returned', 'Returned'), ('resubmitted', 'Returned'), ('approved', 'Approved'), ('withdrawn', 'Withdrawn')], db_index=True, default='open', max_length=20)),
                ('note', models.TextField(blank=True)),
                ('status_before', models.CharField(blank=True, choices=[('draft', 'Draft'), ('review', 'In review'), ('approved', 'Approved'), ('pretest', 'Pretest'), ('operational', 'Operational'), ('resting', 'Resting'), ('retired', 'Retired')], max_length=20)),
                ('opened_by', models.CharField(max_length=150)),
                ('opened_at', models.DateTimeField(auto_now_add=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='reviews', to='itembank.item')),
            ],
        ),
        migrations.CreateModel(
            name='ReviewStep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('name', models.CharField(max_length=100)),
                ('guidance', models.TextField(blank=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='review_steps', to='itembank.bank')),
                ('reviewers', models.ManyToManyField(blank=True, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='ReviewTask',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('step', models.CharField(max_length=100)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('due', 'To review'), ('accepted', 'Accepted'), ('returned', 'Returned'), ('dropped', 'Not reached')], db_index=True, default='waiting', max_length=20)),
                ('due_since', models.DateTimeField(blank=True, null=True)),
                ('attempt', models.JSONField(blank=True, default=dict)),
                ('key_seen', models.BooleanField(default=False)),
                ('reason', models.TextField(blank=True)),
                ('decided_at', models.DateTimeField(blank=True, null=True)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tasks', to='itembank.review')),
                ('reviewer', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(default=1)),
                ('generation', models.PositiveIntegerField(default=1)),
                ('item_type', models.CharField(default='score-only', max_length=30)),
                ('stimulus_text', models.TextField(blank=True)),
                ('stem', models.TextField(blank=True)),
                ('options', models.JSONField(blank=True, default=list)),
                ('key', models.JSONField(blank=True, default=dict)),
                ('unit', models.CharField(blank=True, max_length=40)),
                ('rubric', models.JSONField(blank=True, default=list)),
                ('max_score', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('rationale', models.TextField(blank=True)),
                ('references', models.TextField(blank=True)),
                ('change', models.CharField(blank=True, choices=[('editorial', 'Editorial'), ('substance', 'Of substance')], max_length=10)),
                ('submitted', models.BooleanField(default=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='revisions', to='itembank.item')),
            ],
        ),
        migrations.AddField(
            model_name='review',
            name='revision',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='reviews', to='itembank.revision'),
        ),
        migrations.CreateModel(
            name='PoolEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('role', models.CharField(choices=[('scored', 'Scored'), ('anchor', 'Anchor'), ('pretest', 'Pretest')], default='scored', max_length=10)),
                ('content_path', models.JSONField(blank=True, default=list)),
                ('parameters', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.parameterversion')),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='itembank.pool')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='%(class)s_set', to='itembank.revision')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.AddField(
            model_name='parameterversion',
            name='revision',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='parameter_versions', to='itembank.revision'),
        ),
        migrations.AddField(
            model_name='item',
            name='latest',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.revision'),
        ),
        migrations.AddField(
            model_name='item',
            name='live',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.revision'),
        ),
        migrations.CreateModel(
            name='FormEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('role', models.CharField(choices=[('scored', 'Scored'), ('anchor', 'Anchor'), ('pretest', 'Pretest')], default='scored', max_length=10)),
                ('content_path', models.JSONField(blank=True, default=list)),
                ('form', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='itembank.form')),
                ('parameters', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.parameterversion')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='%(class)s_set', to='itembank.revision')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('is_resolved', models.BooleanField(default=False, verbose_name='resolved')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('thread', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='replies', to='itembank.comment')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='comments', to='itembank.revision')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=40)),
                ('subject', models.CharField(blank=True, max_length=200)),
                ('settings', models.JSONField(default=dict)),
                ('input_hash', models.CharField(blank=True, max_length=64)),
                ('version', models.CharField(blank=True, max_length=30)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='queued', max_length=10)),
                ('progress', models.FloatField(default=0)),
                ('message', models.TextField(blank=True)),
                ('approve_when_done', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('heartbeat_at', models.DateTimeField(blank=True, null=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('approved_at', models.DateTimeField(blank=True, null=True)),
                ('approved_by', models.CharField(blank=True, max_length=150)),
                ('warnings', models.JSONField(blank=True, default=list)),
                ('result', models.JSONField(blank=True, default=dict)),
                ('administrations', models.ManyToManyField(blank=True, related_name='runs', to='itembank.administration')),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='itembank.bank')),
                ('exam', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='itembank.exam')),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='itembank.run')),
                ('started_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='pool',
            name='run',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='%(class)ss', to='itembank.run'),
        ),
        migrations.CreateModel(
            name='PassingStandard',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cut', models.FloatField()),
                ('effective_from', models.DateField()),
                ('reporting', models.JSONField(blank=True, default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='standards', to='itembank.bank')),
                ('exam', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='standards', to='itembank.exam')),
                ('run', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='standards', to='itembank.run')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='parameterversion',
            name='run',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='parameter_versions', to='itembank.run'),
        ),
        migrations.CreateModel(
            name='ItemStatistics',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('responses', models.PositiveIntegerField()),
                ('p', models.FloatField(blank=True, null=True)),
                ('corrected_point_biserial', models.FloatField(blank=True, null=True)),
                ('flags', models.JSONField(blank=True, default=list)),
                ('decision', models.CharField(blank=True, choices=[('approve', 'Approved'), ('hold-back', 'Held back'), ('review', 'Sent to review')], max_length=20)),
                ('decision_reason', models.TextField(blank=True)),
                ('details', models.JSONField(blank=True, default=dict)),
                ('administration', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='item_statistics', to='itembank.administration')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='statistics', to='itembank.revision')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='item_statistics', to='itembank.run')),
            ],
            options={
                'verbose_name_plural': 'item statistics',
            },
        ),
        migrations.AddField(
            model_name='form',
            name='run',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='%(class)ss', to='itembank.run'),
        ),
        migrations.CreateModel(
            name='ExposureParameters',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('control', models.JSONField()),
                ('admission', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='exposure_versions', to='itembank.pool')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='exposure_versions', to='itembank.run')),
            ],
            options={
                'verbose_name_plural': 'exposure parameters',
            },
        ),
        migrations.CreateModel(
            name='ConversionTable',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('rows', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('form', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='conversion_tables', to='itembank.form')),
                ('standard', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.passingstandard')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='conversion_tables', to='itembank.run')),
            ],
        ),
        migrations.AddField(
            model_name='bank',
            name='scale_run',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.run'),
        ),
        migrations.CreateModel(
            name='SavedSearch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('query', models.CharField(blank=True, max_length=2000)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='saved_searches', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'saved searches',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='ScoringRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('remedy', models.CharField(choices=[('rekey', 'Rekey'), ('several-keys', 'Accept several keys'), ('credit-all', 'Credit everyone'), ('drop', 'Drop from scoring')], max_length=20)),
                ('keys', models.JSONField(blank=True, default=list)),
                ('reason', models.TextField()),
                ('made_by', models.CharField(max_length=150)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='scoring_rules', to='itembank.revision')),
            ],
        ),
        migrations.CreateModel(
            name='Setup',
            fields=[
                ('id', models.CharField(max_length=32, primary_key=True, serialize=False)),
                ('details', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('administration', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='setups', to='itembank.administration')),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.bank')),
                ('conversion_table', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.conversiontable')),
                ('opening', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.formopening')),
                ('pool', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.pool')),
                ('rules', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.examrules')),
                ('standard', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.passingstandard')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Sitting',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('attempt', models.PositiveSmallIntegerField(default=1)),
                ('status', models.CharField(choices=[('open', 'Open'), ('finished', 'Finished'), ('held', 'Held'), ('voided', 'Voided')], default='finished', max_length=10)),
                ('status_reason', models.TextField(blank=True)),
                ('sat_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('revisions', models.JSONField(default=list)),
                ('answers', models.JSONField(default=list)),
                ('seconds', models.JSONField(blank=True, default=list)),
                ('pretest_positions', models.JSONField(blank=True, default=list)),
                ('start', models.JSONField(blank=True, default=dict)),
                ('events', models.JSONField(blank=True, default=list)),
                ('position', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('shown_at', models.DateTimeField(blank=True, null=True)),
                ('deadline', models.DateTimeField(blank=True, null=True)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('released_at', models.DateTimeField(blank=True, null=True)),
                ('administration', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='sittings', to='itembank.administration')),
                ('candidate', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='sittings', to='itembank.candidate')),
                ('pool', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='sittings', to='itembank.pool')),
                ('rules', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.examrules')),
                ('setup', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.setup')),
            ],
        ),
        migrations.CreateModel(
            name='Result',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('raw_score', models.PositiveIntegerField(blank=True, null=True)),
                ('theta', models.FloatField(blank=True, null=True)),
                ('se', models.FloatField(blank=True, null=True)),
                ('reported_score', models.FloatField(blank=True, null=True)),
                ('passed', models.BooleanField(blank=True, null=True)),
                ('details', models.JSONField(blank=True, default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('conversion_table', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.conversiontable')),
                ('standard', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='itembank.passingstandard')),
                ('run', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='results', to='itembank.run')),
                ('sitting', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='results', to='itembank.sitting')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='SittingFilter',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('conditions', models.JSONField()),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='sitting_filters', to='itembank.bank')),
            ],
            options={
                'ordering': ['code'],
            },
        ),
        migrations.CreateModel(
            name='Stimulus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('text', models.TextField(blank=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='stimuli', to='itembank.bank')),
            ],
            options={
                'verbose_name_plural': 'stimuli',
            },
        ),
        migrations.AddField(
            model_name='item',
            name='stimulus',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='items', to='itembank.stimulus'),
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=100)),
                ('scopes', models.JSONField()),
                ('created_by', models.CharField(max_length=150)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('expires_at', models.DateTimeField()),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tokens', to='itembank.bank')),
                ('client', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='grantor', to=settings.OAUTH2_PROVIDER_APPLICATION_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='WritingNeed',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content', models.CharField(blank=True, max_length=100)),
                ('min_difficulty', models.FloatField()),
                ('max_difficulty', models.FloatField()),
                ('conditions', models.JSONField(blank=True, default=list)),
                ('needed', models.PositiveIntegerField()),
                ('to_write', models.PositiveIntegerField()),
                ('is_current', models.BooleanField(default=True, verbose_name='current')),
                ('blueprint', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='writing_needs', to='itembank.blueprint')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='writing_needs', to='itembank.run')),
            ],
            options={
                'ordering': ['blueprint', 'content', 'min_difficulty', 'pk'],
            },
        ),
        migrations.AddField(
            model_name='assignment',
            name='need',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='itembank.writingneed'),
        ),
        migrations.CreateModel(
            name='AuditEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('actor', models.CharField(max_length=150)),
                ('action', models.CharField(max_length=60)),
                ('subject_type', models.CharField(max_length=40)),
                ('subject_id', models.CharField(max_length=40)),
                ('subject', models.CharField(max_length=300)),
                ('reason', models.TextField(blank=True)),
                ('before', models.JSONField(blank=True, default=dict)),
                ('after', models.JSONField(blank=True, default=dict)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='audit_events', to='itembank.bank')),
            ],
            options={
                'indexes': [models.Index(fields=['subject_type', 'subject_id'], name='audit_by_subject'), models.Index(fields=['actor', 'bank'], name='audit_by_actor'), models.Index(fields=['action', 'bank'], name='audit_by_action')],
            },
        ),
        migrations.AddConstraint(
            model_name='blueprint',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='blueprint_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='candidate',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='candidate_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='contentcode',
            constraint=models.UniqueConstraint(fields=('bank', 'tree', 'code'), name='content_code_once_in_tree'),
        ),
        migrations.AddConstraint(
            model_name='examrules',
            constraint=models.UniqueConstraint(fields=('exam', 'number'), name='rules_number_once'),
        ),
        migrations.AddConstraint(
            model_name='invitation',
            constraint=models.UniqueConstraint(fields=('bank', 'email'), name='one_invitation_for_an_address'),
        ),
        migrations.AddConstraint(
            model_name='media',
            constraint=models.UniqueConstraint(fields=('bank', 'name'), name='media_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('bank', 'user', 'role'), name='role_held_once'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.CheckConstraint(condition=models.Q(('role__in', ['writer', 'reviewer', 'test_developer', 'psychometrician', 'manager', 'auditor'])), name='known_role'),
        ),
        migrations.AddConstraint(
            model_name='administration',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='administration_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='reviewstep',
            constraint=models.UniqueConstraint(fields=('bank', 'name'), name='review_step_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='reviewtask',
            constraint=models.UniqueConstraint(fields=('review', 'position'), name='review_position_once'),
        ),
        migrations.AddConstraint(
            model_name='reviewtask',
            constraint=models.CheckConstraint(condition=models.Q(('state__in', ['waiting', 'due', 'accepted', 'returned', 'dropped'])), name='known_task_state'),
        ),
        migrations.AddIndex(
            model_name='revision',
            index=models.Index(condition=models.Q(('author__isnull', False)), fields=['author', 'item'], name='written_revisions'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('item', 'number'), name='revision_number_once'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(condition=models.Q(('state__in', ('open', 'returned'))), fields=('item',), name='one_unsettled_review'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.CheckConstraint(condition=models.Q(('state__in', ['open', 'returned', 'resubmitted', 'approved', 'withdrawn'])), name='known_review_state'),
        ),
        migrations.AddConstraint(
            model_name='poolentry',
            constraint=models.UniqueConstraint(fields=('pool', 'position'), name='pool_position_once'),
        ),
        migrations.AddConstraint(
            model_name='poolentry',
            constraint=models.UniqueConstraint(fields=('pool', 'revision'), name='pool_revision_once'),
        ),
        migrations.AddConstraint(
            model_name='poolentry',
            constraint=models.CheckConstraint(condition=models.Q(('role__in', ['scored', 'anchor', 'pretest'])), name='known_pool_role'),
        ),
        migrations.AddConstraint(
            model_name='poolentry',
            constraint=models.CheckConstraint(condition=models.Q(('role', 'pretest'), ('parameters__isnull', False), _connector='OR'), name='scored_pool_item_has_parameters'),
        ),
        migrations.AddConstraint(
            model_name='formentry',
            constraint=models.UniqueConstraint(fields=('form', 'position'), name='form_position_once'),
        ),
        migrations.AddConstraint(
            model_name='formentry',
            constraint=models.UniqueConstraint(fields=('form', 'revision'), name='form_revision_once'),
        ),
        migrations.AddConstraint(
            model_name='formentry',
            constraint=models.CheckConstraint(condition=models.Q(('role__in', ['scored', 'anchor', 'pretest'])), name='known_form_role'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.CheckConstraint(condition=models.Q(('status__in', ['queued', 'running', 'done', 'failed', 'cancelled'])), name='known_run_status'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.CheckConstraint(condition=models.Q(('approved_at', None), ('status', 'done'), _connector='OR'), name='approved_run_is_done'),
        ),
        migrations.AddConstraint(
            model_name='pool',
            constraint=models.CheckConstraint(condition=models.Q(('frozen_at', None), models.Q(('content_hash', ''), _negated=True), _connector='OR'), name='frozen_pool_has_hash'),
        ),
        migrations.AddConstraint(
            model_name='pool',
            constraint=models.UniqueConstraint(fields=('exam', 'code'), name='pool_code_once_in_exam'),
        ),
        migrations.AddConstraint(
            model_name='pool',
            constraint=models.UniqueConstraint(condition=models.Q(('is_active', True)), fields=('exam',), name='one_active_pool'),
        ),
        migrations.AddConstraint(
            model_name='pool',
            constraint=models.CheckConstraint(condition=models.Q(('is_active', False), ('frozen_at__isnull', False), _connector='OR'), name='active_pool_is_frozen'),
        ),
        migrations.AddConstraint(
            model_name='parameterversion',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'current')), fields=('revision',), name='one_current_version'),
        ),
        migrations.AddConstraint(
            model_name='parameterversion',
            constraint=models.UniqueConstraint(fields=('run', 'revision'), name='one_version_from_a_run'),
        ),
        migrations.AddConstraint(
            model_name='parameterversion',
            constraint=models.CheckConstraint(condition=models.Q(('status__in', ['proposed', 'current', 'superseded', 'held-back', 'observed'])), name='known_parameter_status'),
        ),
        migrations.AddConstraint(
            model_name='itemstatistics',
            constraint=models.UniqueConstraint(fields=('run', 'administration', 'revision'), name='statistics_once_from_a_run'),
        ),
        migrations.AddConstraint(
            model_name='form',
            constraint=models.CheckConstraint(condition=models.Q(('frozen_at', None), models.Q(('content_hash', ''), _negated=True), _connector='OR'), name='frozen_form_has_hash'),
        ),
        migrations.AddConstraint(
            model_name='form',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='form_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='exposureparameters',
            constraint=models.UniqueConstraint(fields=('pool', 'number'), name='exposure_number_once'),
        ),
        migrations.AddConstraint(
            model_name='conversiontable',
            constraint=models.UniqueConstraint(fields=('form', 'number'), name='conversion_table_number_once'),
        ),
        migrations.AddConstraint(
            model_name='savedsearch',
            constraint=models.UniqueConstraint(fields=('owner', 'name'), name='search_name_once_for_owner'),
        ),
        migrations.AddConstraint(
            model_name='scoringrule',
            constraint=models.CheckConstraint(condition=models.Q(('remedy__in', ['rekey', 'several-keys', 'credit-all', 'drop'])), name='known_remedy'),
        ),
        migrations.AddIndex(
            model_name='sitting',
            index=models.Index(condition=models.Q(('released_at', None), ('setup__isnull', False)), fields=['status', 'setup'], name='unsettled_sittings'),
        ),
        migrations.AddConstraint(
            model_name='sitting',
            constraint=models.UniqueConstraint(fields=('administration', 'candidate', 'attempt'), name='attempt_sat_once'),
        ),
        migrations.AddConstraint(
            model_name='sitting',
            constraint=models.CheckConstraint(condition=models.Q(('status__in', ['open', 'finished', 'held', 'voided'])), name='known_sitting_status'),
        ),
        migrations.AddConstraint(
            model_name='sittingfilter',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='filter_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='stimulus',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='stimulus_code_once_in_bank'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('blocked_reason', ''), _negated=True), fields=['bank'], name='blocked_items'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['bank', 'content', 'status'], name='items_by_content_and_status'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('owner__isnull', False)), fields=['owner', 'bank'], name='owned_items'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('bank', 'code'), name='item_code_once_in_bank'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.CheckConstraint(condition=models.Q(('status__in', ['draft', 'review', 'approved', 'pretest', 'operational', 'resting', 'retired'])), name='known_item_status'),
        ),
        migrations.AddConstraint(
            model_name='writingneed',
            constraint=models.CheckConstraint(condition=models.Q(('to_write__gte', models.F('needed'))), name='writes_at_least_the_items_needed'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(('count__gte', 1)), name='assignment_asks_for_items'),
        ),
    ]
